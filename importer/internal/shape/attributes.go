package shape

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/meshexport/meshexport/internal/srgb"
	"github.com/meshexport/meshexport/internal/vec3"
	"github.com/meshexport/meshexport/mesh"
)

// IsFinite reports whether no component is NaN or infinite.
func IsFinite(v *mesh.Vec3) bool { return v[0]*0+v[1]*0+v[2]*0 == 0 }

// UV turns a coordinate whose origin is the image's bottom left into the model's. One that is not
// finite, as exporters write for an unmapped corner, becomes that origin.
func UV(u, v float64) (_, _ float32) {
	if math.Abs(u) <= math.MaxFloat32 && math.Abs(v) <= math.MaxFloat32 {
		return float32(u), float32(1 - v)
	}
	return 0, 1
}

// Color turns sRGB with alpha into linear RGBA. Each component is clamped to [0, 1] first.
func Color(c mesh.Vec4) mesh.Vec4 {
	linearize(&c, linearTable(), 1, 1)
	return c
}

func linearize(c *mesh.Vec4, table *[linearSteps + 2]float32, fullRGB, fullAlpha float32) {
	for i := range 3 {
		place := srgb.Clamp(c[i]/fullRGB) * linearSteps
		step := int(place)
		c[i] = table[step] + (table[step+1]-table[step])*(place-float32(step))
	}
	c[3] = srgb.Clamp(c[3] / fullAlpha)
}

// linearSteps puts every byte on a step, and keeps the error between steps near float32's own.
const linearSteps = 8 * 255

var linearTable = sync.OnceValue(func() *[linearSteps + 2]float32 {
	var table [linearSteps + 2]float32
	for i := range table {
		table[i] = srgb.Decode(float32(i) / linearSteps)
	}
	return &table
})

// Full is a colour component that the file leaves out, and that becomes 1 at any scale.
const Full = math.MaxFloat32

// Linearize applies [Color] to colours that were written as decimals. Formats ask for 0 to 1, but
// some programs write 0 to 255. It reports false if any is too far below 0 to be a colour.
func Linearize(colors []mesh.Vec4) bool {
	const overshoot = 0.5 // what filtering a scan may add at either end
	scale, plausible := mesh.Vec4{1, 1, 1, 1}, true
	for c := range colors {
		for i, v := range &colors[c] {
			plausible = plausible && !(v < -overshoot)
			if v > 1+overshoot && v != Full {
				scale[i] = 255
			}
		}
	}
	inBlocks(len(colors), func(from, to int) {
		table, rgb := linearTable(), max(scale[0], scale[1], scale[2])
		for i := from; i < to; i++ {
			linearize(&colors[i], table, rgb, scale[3])
		}
	})
	return plausible
}

// FixNormals gives a primitive's normals unit length. One with no direction takes that of the
// triangles round it. If none has a direction, they are all dropped.
func FixNormals(p *mesh.Primitive) {
	v := p.Vertices
	var lostCount atomic.Int64
	lost := make([]bool, len(v.Normals))
	inBlocks(len(lost), func(from, to int) {
		for i := from; i < to; i++ {
			if !normalize(&v.Normals[i]) {
				v.Normals[i], lost[i] = mesh.Vec3{}, true
				lostCount.Add(1)
			}
		}
	})
	switch int(lostCount.Load()) {
	case len(lost):
		v.Normals = nil
		return
	case 0:
		return
	}
	for t := p.Indices; p.Mode == mesh.Triangles && len(t) >= 3; t = t[3:] {
		for _, vertex := range t[:3] {
			if lost[vertex] {
				a, b, c := v.Positions[t[0]], v.Positions[t[1]], v.Positions[t[2]]
				v.Normals[vertex] = v.Normals[vertex].Add(b.Sub(a).Cross(c.Sub(a)))
			}
		}
	}
	for i, isLost := range lost {
		if isLost && !normalize(&v.Normals[i]) {
			v.Normals[i] = mesh.Vec3{0, 1, 0}
		}
	}
}

// normalize leaves alone a vector that has unit length to six decimals, so that it survives a round
// trip. It reports whether the vector has a direction.
func normalize(v *mesh.Vec3) bool {
	n := vec3.Widen(v[:])
	squared := n.Dot(n)
	if math.Abs(squared-1) < 1e-5 {
		return true
	}
	if squared == 0 || !IsFinite(v) {
		return false
	}
	scale := 1 / math.Sqrt(squared)
	v[0], v[1], v[2] = float32(n.X*scale), float32(n.Y*scale), float32(n.Z*scale)
	return true
}
