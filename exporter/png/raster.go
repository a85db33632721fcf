package png

import (
	"math"

	"github.com/meshexport/meshexport/mesh"
)

const (
	bandPixels  = 8
	bandSamples = bandPixels * samples
	bandCount   = side / bandPixels
)

// cell is what is drawn at one sample. Its high half is nearness and its low half a shapeID, so of
// two cells the greater is in front, whatever the order of drawing.
type cell int64

// One-sided triangles that face away lie in a layer behind all other shapes. As in a viewer, they
// then hide no front face; but a model seen from behind does not vanish.
const (
	layerDepth = 1 << 62
	backLayer  = layerDepth / 2 // its middle
	frontLayer = backLayer + layerDepth
)

// band holds the cells of some rows of samples, which lie at whole coordinates.
type band struct {
	*renderer
	bottom      int
	left, right int // the first and last columns that may hold a shape
	cells       [bandSamples][sideSamples]cell

	recent [256]painted // by the low bits of their ids
}

// start empties the band, and makes it the picture's index-th from the bottom.
func (b *band) start(index int) {
	for y := 0; y < bandSamples && b.left <= b.right; y++ {
		clear(b.cells[y][b.left : b.right+1])
	}
	b.bottom, b.left, b.right = index*bandSamples, sideSamples, 0
}

// samplesBetween returns the first and last whole numbers in both (low, high] and [from, to), if low
// is not negative. An edge between two triangles thus belongs to just one.
func samplesBetween(low, high float64, from, to int) (first, last int) {
	return max(from, int(low)+1), min(to-1, int(high))
}

// brush is a shape that is being drawn.
type brush struct {
	*shape
	nearness plane
}

func (b *band) draw(s *shape) {
	layer, radius := float64(frontLayer), s.radius()
	if s.oneSided && s.area() < 0 {
		layer = backLayer
	}
	layer += radius * b.depthScale // lifts a point or a line off any surface that it lies on
	with := &brush{s, s.plane(layer+s.a.z*b.depthScale, layer+s.b.z*b.depthScale, layer+s.c.z*b.depthScale)}
	switch s.Corners {
	case 1:
		b.drawDisc(with, s.a, radius)
	case 2:
		b.drawLine(with, s.a, s.b, radius)
	default:
		b.drawTriangle(with, s.a, s.b, s.c)
	}
}

func (b *band) drawDisc(with *brush, center point, radius float64) {
	first, last := samplesBetween(center.y-radius, center.y+radius, b.bottom, b.bottom+bandSamples)
	for y := first; y <= last; y++ {
		rise := float64(y) - center.y
		half := math.Sqrt(radius*radius - rise*rise)
		b.drawRow(with, y, center.x-half, center.x+half)
	}
}

func (b *band) drawLine(with *brush, from, to point, radius float64) {
	scale := radius / math.Hypot(to.x-from.x, to.y-from.y)
	beside := func(p point, side float64) point {
		return point{x: p.x + side*(to.y-from.y), y: p.y - side*(to.x-from.x)}
	}
	b.drawTriangle(with, beside(from, scale), beside(from, -scale), beside(to, scale))
	b.drawTriangle(with, beside(to, -scale), beside(from, -scale), beside(to, scale))
}

func (b *band) drawTriangle(with *brush, low, middle, high point) {
	if low.y > middle.y {
		low, middle = middle, low
	}
	if middle.y > high.y {
		middle, high = high, middle
	}
	if low.y > middle.y {
		low, middle = middle, low
	}
	long, lower, upper := newEdge(low, high), newEdge(low, middle), newEdge(middle, high)
	first, last := samplesBetween(low.y, high.y, b.bottom, b.bottom+bandSamples)
	for y := first; y <= last; y++ {
		short := lower
		if float64(y) > middle.y {
			short = upper
		}
		x0, x1 := long.at(y), short.at(y)
		b.drawRow(with, y, min(x0, x1), max(x0, x1))
	}
}

// edge starts at its lower end, so that it crosses a row at the very same place in both its triangles.
type edge struct{ x, y, slope float64 }

func newEdge(low, high point) edge { return edge{low.x, low.y, (high.x - low.x) / (high.y - low.y)} }

func (e edge) at(y int) float64 { return e.x + e.slope*(float64(y)-e.y) }

func (b *band) drawRow(with *brush, y int, left, right float64) {
	first, last := samplesBetween(left, right, 0, sideSamples)
	if first > last {
		return
	}
	b.left, b.right = min(b.left, first), max(b.right, last)
	cells := b.cells[y-b.bottom][first : last+1]
	const highHalf = -1 << 32
	id, nearness, step := cell(with.id), cell(with.nearness.at(first, y)), cell(with.nearness.x)
	if with.AlphaMode == mesh.Opaque {
		for i := range cells {
			cells[i] = max(cells[i], nearness&highHalf|id)
			nearness += step
		}
		return
	}
	p := b.painted(with.id)
	for i := range cells {
		if drawn := nearness&highHalf | id; drawn > cells[i] && p.covers(first+i, y) {
			cells[i] = drawn
		}
		nearness += step
	}
}
