package vecloop

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// A matrix's rotation is found in at most PolarSteps Newton steps, unless its determinant is at most
// PolarSingular once its largest element is 1. The kernels do the same.
const (
	PolarSteps    = 6
	PolarSingular = 1e-6
)

// Rotation returns the rotation nearest to m's linear part, or to its negation if it mirrors. That
// of a singular matrix is the identity.
func (m *Matrix) Rotation() mgl32.Quat {
	a, b, c := m.axes()
	largest := max(reach(a), reach(b), reach(c))
	det := a.Dot(b.Cross(c))
	if !(math.Abs(det) > PolarSingular*largest*largest*largest) {
		return mgl32.QuatIdent()
	}
	k := math.Copysign(1/largest, det)
	a, b, c = a.Times(k), b.Times(k), c.Times(k)

	// Newton's step averages a matrix and its inverse transpose, which is a multiple of its
	// cofactors. Giving both the norm of a rotation first makes it converge in a few steps.
	for range PolarSteps {
		x, y, z := b.Cross(c), c.Cross(a), a.Cross(b)
		own, other := halfRotationNorm(a, b, c), halfRotationNorm(x, y, z)
		agreement := 4 * own * other * a.Dot(x) // 1 only for a rotation
		a, b, c = a.Times(own).Plus(x.Times(other)), b.Times(own).Plus(y.Times(other)), c.Times(own).Plus(z.Times(other))
		if agreement > 1-1e-8 {
			break
		}
	}
	return mgl32.Mat4ToQuat(mgl32.Mat4{
		float32(a.X), float32(a.Y), float32(a.Z), 0,
		float32(b.X), float32(b.Y), float32(b.Z), 0,
		float32(c.X), float32(c.Y), float32(c.Z), 0,
		0, 0, 0, 1,
	})
}

// halfRotationNorm returns what scales a matrix to half the Frobenius norm of a rotation.
func halfRotationNorm(a, b, c wide) float64 {
	return math.Sqrt(0.75 / (a.Dot(a) + b.Dot(b) + c.Dot(c)))
}

func reach(a wide) float64 { return max(math.Abs(a.X), math.Abs(a.Y), math.Abs(a.Z)) }
