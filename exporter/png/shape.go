package png

import (
	"sort"

	"github.com/meshexport/meshexport/exporter/internal/posed"
)

// shapeID numbers a frame's points, lines and triangles from 1, piece by piece. Zero is none.
type shapeID uint32

// shape is a shapeID looked up. A point or a line repeats its last corner.
type shape struct {
	*posed.Piece
	*surface
	first, end shapeID // the piece's

	id       shapeID
	vertices [3]int // in the piece's copy
	a, b, c  point

	// An offset from a, times these, gives the shares of b and of c in what lies there.
	toB, toC gradient
}

// point is a corner as the camera projects it. Its fields stay in registers, as an array's do not.
type point struct{ x, y, z float64 }

// gradient is how much a value grows from one sample to the next.
type gradient struct{ x, y float64 }

func (r *renderer) numberShapes() {
	r.firstShape = make([]shapeID, len(r.Pieces)+1)
	r.firstShape[0] = 1
	for i := range r.Pieces {
		r.firstShape[i+1] = r.firstShape[i] + shapeID(r.Pieces[i].Count())
	}
}

// locate finds a shape's corners. It is quickest if s holds another shape of the same piece.
func (r *renderer) locate(s *shape, id shapeID) {
	if id < s.first || id >= s.end {
		i := sort.Search(len(r.Pieces), func(i int) bool { return id < r.firstShape[i+1] })
		s.Piece, s.surface = &r.Pieces[i], &r.surfaces[r.Pieces[i].Part]
		s.first, s.end = r.firstShape[i], r.firstShape[i+1]
	}
	s.id = id
	indices, positions := s.Indices[int(id-s.first)*s.Corners:], r.Positions[s.Base:]
	corner := func(i, index int) point {
		s.vertices[i] = int(indices[index])
		p := &positions[indices[index]]
		return point{float64(p[0]), float64(p[1]), float64(p[2])}
	}
	s.a, s.b, s.c = corner(0, 0), corner(1, s.Corners/2), corner(2, s.Corners-1)
}

// lookUp is locate, and also sets toB and toC.
func (r *renderer) lookUp(s *shape, id shapeID) {
	r.locate(s, id)
	bx, by, cx, cy := s.b.x-s.a.x, s.b.y-s.a.y, s.c.x-s.a.x, s.c.y-s.a.y
	s.toB, s.toC = gradient{}, gradient{}
	if area := s.area(); area != 0 {
		scale := 1 / area
		s.toB, s.toC = gradient{cy * scale, -cx * scale}, gradient{-by * scale, bx * scale}
	} else if square := bx*bx + by*by; s.Corners == 2 && square > 0 {
		s.toB = gradient{bx / square, by / square}
	}
}

// area returns twice a triangle's area, which is negative if it faces away, or else zero.
func (s *shape) area() float64 {
	if s.Corners < 3 {
		return 0
	}
	return (s.b.x-s.a.x)*(s.c.y-s.a.y) - (s.b.y-s.a.y)*(s.c.x-s.a.x)
}

// radius is half the width of a point or a line, in samples.
func (s *shape) radius() float64 { return float64((3 - s.Corners) * samples) }

// plane is a value that is linear across a shape.
type plane struct {
	origin float64 // at sample (0, 0)
	gradient
}

// plane returns the one that has the given values at the shape's corners.
func (s *shape) plane(a, b, c float64) plane {
	g := gradient{(b-a)*s.toB.x + (c-a)*s.toC.x, (b-a)*s.toB.y + (c-a)*s.toC.y}
	return plane{a - g.x*s.a.x - g.y*s.a.y, g}
}

func (p plane) at(x, y int) float64 { return p.origin + p.x*float64(x) + p.y*float64(y) }

// shares returns how much b and c count in what lies at a sample.
func (s *shape) shares(x, y int) (b, c float32) {
	dx, dy := float64(x)-s.a.x, float64(y)-s.a.y
	return float32(dx*s.toB.x + dy*s.toB.y), float32(dx*s.toC.x + dy*s.toC.y)
}

// blend mixes a value of each corner by the shares u of b and v of c.
func blend(a, b, c, u, v float32) float32 { return a + u*(b-a) + v*(c-a) }
