package png

import (
	"math"

	"github.com/meshexport/meshexport/internal/srgb"
	"github.com/meshexport/meshexport/mesh"
)

// painted is a shape, with what it takes to colour it.
type painted struct {
	shape
	face    mesh.Vec3   // its unit normal, towards the viewer
	normals []mesh.Vec3 // those of its copy's vertices, or nil if it is flat
	u, v    plane       // its place in its image, if it has one, from the top left
}

// painted returns a shape that is valid until the next call. Neighbouring pixels mostly show the
// same few shapes, so the band keeps the recent ones.
func (b *band) painted(id shapeID) *painted {
	p := &b.recent[int(id)%len(b.recent)]
	if p.id != id {
		b.paint(p, id)
	}
	return p
}

func (r *renderer) paint(p *painted, id shapeID) {
	r.lookUp(&p.shape, id)
	var slope gradient
	if p.Corners == 3 {
		slope = p.plane(p.a.z, p.b.z, p.c.z).gradient
	}
	scale := 1 / math.Sqrt(slope.x*slope.x+slope.y*slope.y+1)
	p.face[0], p.face[1], p.face[2] = float32(-slope.x*scale), float32(-slope.y*scale), float32(scale)
	p.normals = nil
	if len(p.Span.Vertices.Normals) > 0 {
		p.normals = r.Normals[p.Base:]
	}
	if p.image != nil {
		a, b, c := p.mapping.At(p.vertices[0]), p.mapping.At(p.vertices[1]), p.mapping.At(p.vertices[2])
		p.u = p.plane(float64(a[0]), float64(b[0]), float64(c[0]))
		p.v = p.plane(float64(1-a[1]), float64(1-b[1]), float64(1-c[1]))
	}
}

// albedo returns a shape's mean colour over some samples of the pixel at (x, y).
func (p *painted) albedo(x, y int, set sampleSet) rgb {
	color := rgb{p.BaseColor[0], p.BaseColor[1], p.BaseColor[2]}
	if len(p.colors) > 0 {
		dx, dy := set.first()
		u, v := p.shares(x+dx, y+dy)
		color = color.times(rgb{p.vertexColor(0, u, v), p.vertexColor(1, u, v), p.vertexColor(2, u, v)})
	}
	if p.image == nil {
		return color
	}
	var sum rgb
	linear := &srgb.Bytes().Linear
	for rest := set; rest != 0; rest &= rest - 1 {
		dx, dy := rest.first()
		texel := p.texel(x+dx, y+dy)
		sum = sum.plus(rgb{linear[texel[0]], linear[texel[1]], linear[texel[2]]})
	}
	return color.times(sum.scaled(1 / set.count()))
}

// covers reports whether a shape that is not opaque hides a sample. A blended one hides its share
// of each pixel's samples, which needs no sorting.
func (p *painted) covers(x, y int) bool {
	alpha := p.BaseColor[3]
	if len(p.colors) > 0 {
		u, v := p.shares(x, y)
		alpha *= p.vertexColor(3, u, v)
	}
	if p.image != nil {
		alpha *= float32(p.texel(x, y)[3]) / 255
	}
	if p.AlphaMode == mesh.Mask {
		return alpha >= p.AlphaCutoff
	}
	return alpha*samples*samples > float32(y%samples*samples+x%samples)+0.5
}

func (p *painted) vertexColor(channel int, u, v float32) float32 {
	return blend(p.colors[p.vertices[0]][channel], p.colors[p.vertices[1]][channel], p.colors[p.vertices[2]][channel], u, v)
}

// texel returns the pixel of the shape's image that is nearest to a sample.
func (p *painted) texel(x, y int) *[4]uint8 {
	u, v := p.u.at(x, y), p.v.at(x, y)
	if !(0 <= u && u < 1 && 0 <= v && v < 1) {
		u, v = wrap(u, p.BaseColorMap.WrapS), wrap(v, p.BaseColorMap.WrapT)
	}
	column, row := int(u*float64(p.image.Rect.Dx())), int(v*float64(p.image.Rect.Dy()))
	return (*[4]uint8)(p.image.Pix[row*p.image.Stride+4*column:])
}

// wrap brings a texture coordinate into [0, 1).
func wrap(u float64, mode mesh.Wrap) float64 {
	switch mode {
	case mesh.Repeat:
		u -= math.Floor(u)
	case mesh.Mirror:
		u = math.Abs(u - 2*math.RoundToEven(u/2))
	}
	return float64(srgb.Clamp(float32(u))) * (1 - 1e-9)
}
