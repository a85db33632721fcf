package vecloop

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/meshexport/meshexport/internal/vec3"
)

type wide = vec3.Wide

func (m *Matrix) axes() (a, b, c wide) {
	return vec3.Widen(m[0][:]), vec3.Widen(m[1][:]), vec3.Widen(m[2][:])
}

// combine returns the sum of a, b and c in the shares that v gives.
func combine(a, b, c wide, v *mgl32.Vec3) wide {
	return a.Times(float64(v[0])).Plus(b.Times(float64(v[1]))).Plus(c.Times(float64(v[2])))
}
