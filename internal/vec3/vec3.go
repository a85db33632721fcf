// Package vec3 is vector arithmetic for inner loops. Go keeps a struct in registers, but mathgl's
// arrays in memory.
package vec3

// V is a vector.
type V[T int64 | float64] struct{ X, Y, Z T }

// Wide has the range for products of float32 at any scale.
type Wide = V[float64]

// Widen returns the first three numbers of v.
func Widen(v []float32) Wide { return Wide{float64(v[0]), float64(v[1]), float64(v[2])} }

func (a V[T]) Plus(b V[T]) V[T]  { return V[T]{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a V[T]) Minus(b V[T]) V[T] { return V[T]{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a V[T]) Times(k T) V[T]    { return V[T]{a.X * k, a.Y * k, a.Z * k} }
func (a V[T]) Over(k T) V[T]     { return V[T]{a.X / k, a.Y / k, a.Z / k} }
func (a V[T]) Dot(b V[T]) T      { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

func (a V[T]) Cross(b V[T]) V[T] {
	return V[T]{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}
