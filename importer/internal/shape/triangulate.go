package shape

import (
	"math"
	"sync/atomic"

	"github.com/meshexport/meshexport/internal/pages"
	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/internal/vec3"
	"github.com/meshexport/meshexport/mesh"
)

// TangledWarning is what to tell a user when [Triangulate] is not exact.
const TangledWarning = "some polygons cross themselves or are too intricate to follow, so their triangles overlap"

// Triangulate returns n-2 triangles for each polygon of n corners, in order and with its winding.
// A convex polygon becomes a fan from its first corner. The triangles of any other cover it
// exactly, unless exact is false.
func Triangulate(runs []Faces, positions []mesh.Vec3) (indices []uint32, exact bool) {
	starts := make([]int, len(runs)+1)
	for r, run := range runs {
		starts[r+1] = starts[r] + 3*(len(run.Corners)-2*len(run.Sizes))
	}
	indices = pages.Make[uint32](starts[len(runs)])
	var tangled atomic.Bool
	parallel.For(len(runs), func(r int) {
		dst, corners := indices[starts[r]:starts[r]:starts[r+1]], runs[r].Corners
		if cap(dst) == len(corners) {
			copy(dst[:cap(dst)], corners) // all are triangles
			return
		}
		var c clipper
		for _, size := range runs[r].Sizes {
			dst, corners = c.appendPolygon(dst, corners[:size], positions), corners[size:]
		}
		if c.gaveUp {
			tangled.Store(true)
		}
	})
	return indices, !tangled.Load()
}

func (c *clipper) appendPolygon(dst, polygon []uint32, positions []mesh.Vec3) []uint32 {
	switch {
	case len(polygon) == 4 && needsSecondDiagonal(polygon, positions):
		return append(dst, polygon[0], polygon[1], polygon[3], polygon[1], polygon[2], polygon[3])
	case len(polygon) > 4:
		if c.flatten(polygon, positions); !c.isConvex() {
			return c.appendEars(dst, polygon)
		}
	}
	for i := 2; i < len(polygon); i++ {
		dst = append(dst, polygon[0], polygon[i-1], polygon[i])
	}
	return dst
}

// needsSecondDiagonal reports whether a quad is concave at its second or its fourth corner.
func needsSecondDiagonal(quad []uint32, positions []mesh.Vec3) bool {
	a := vec3.Widen(positions[quad[0]][:])
	b, c, d := vec3.Widen(positions[quad[1]][:]).Minus(a), vec3.Widen(positions[quad[2]][:]).Minus(a), vec3.Widen(positions[quad[3]][:]).Minus(a)
	first, second := b.Cross(c), c.Cross(d)
	if opposition := -first.Dot(second); opposition <= first.Dot(first) && opposition <= second.Dot(second) {
		return false // neither triangle faces away from their sum
	}
	return b.Cross(d).Dot(c.Minus(b).Cross(d.Minus(b))) >= 0
}

// flatten views a polygon along the axis nearest its normal, from where it runs anticlockwise.
// Dropping an axis rounds nothing, so corners that are in line stay in line.
func (c *clipper) flatten(polygon []uint32, positions []mesh.Vec3) {
	var normal [3]float64
	origin := vec3.Widen(positions[polygon[0]][:])
	for i := 2; i < len(polygon); i++ {
		n := vec3.Widen(positions[polygon[i-1]][:]).Minus(origin).Cross(vec3.Widen(positions[polygon[i]][:]).Minus(origin))
		normal[0], normal[1], normal[2] = normal[0]+n.X, normal[1]+n.Y, normal[2]+n.Z
	}
	axis := 0
	for i, n := range normal {
		if math.Abs(n) > math.Abs(normal[axis]) {
			axis = i
		}
	}
	x, y := (axis+1)%3, (axis+2)%3
	if normal[axis] < 0 {
		x, y = y, x
	}
	c.corners = c.corners[:0]
	last := int32(len(polygon) - 1)
	for i, vertex := range polygon {
		p := &positions[vertex]
		c.corners = append(c.corners, corner{point: point{float64(p[x]), float64(p[y])}, previous: int32(i - 1), next: int32(i + 1)})
	}
	c.corners[0].previous, c.corners[last].next = last, 0
}

// isConvex reports whether no corner turns right, and none hides its turn by repeating or reversing.
func (c *clipper) isConvex() bool {
	for i := range c.corners {
		if a, b, d := c.triangle(int32(i)); turn(a, b, d) < 0 || isSpike(a, b, d) {
			return false
		}
	}
	return true
}

type point struct{ x, y float64 }

// turn is positive if the way from a through b to c bends left. The products are never fused, so
// that equal ones cancel on every machine.
func turn(a, b, c point) float64 {
	return float64((b.x-a.x)*(c.y-a.y)) - float64((b.y-a.y)*(c.x-a.x))
}

// isSpike reports whether b repeats a neighbour, or is where the outline doubles back.
func isSpike(a, b, c point) bool {
	return turn(a, b, c) == 0 && (a.x-b.x)*(c.x-b.x)+(a.y-b.y)*(c.y-b.y) >= 0
}
