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
	largest := max(a.largest(), b.largest(), c.largest())
	det := a.dot(b.cross(c))
	if !(math.Abs(det) > PolarSingular*largest*largest*largest) {
		return mgl32.QuatIdent()
	}
	k := math.Copysign(1/largest, det)
	a, b, c = a.times(k), b.times(k), c.times(k)

	// Newton's step averages a matrix and its inverse transpose, which is a multiple of its
	// cofactors. Giving both the norm of a rotation first makes it converge in a few steps.
	for range PolarSteps {
		x, y, z := b.cross(c), c.cross(a), a.cross(b)
		own, other := halfRotationNorm(a, b, c), halfRotationNorm(x, y, z)
		agreement := 4 * own * other * a.dot(x) // 1 only for a rotation
		a, b, c = a.times(own).plus(x.times(other)), b.times(own).plus(y.times(other)), c.times(own).plus(z.times(other))
		if agreement > 1-1e-8 {
			break
		}
	}
	return mgl32.Mat4ToQuat(mgl32.Mat4{
		float32(a.x), float32(a.y), float32(a.z), 0,
		float32(b.x), float32(b.y), float32(b.z), 0,
		float32(c.x), float32(c.y), float32(c.z), 0,
		0, 0, 0, 1,
	})
}

// halfRotationNorm returns what scales a matrix to half the Frobenius norm of a rotation.
func halfRotationNorm(a, b, c wide) float64 {
	return math.Sqrt(0.75 / (a.dot(a) + b.dot(b) + c.dot(c)))
}

func (a wide) largest() float64 { return max(math.Abs(a.x), math.Abs(a.y), math.Abs(a.z)) }
