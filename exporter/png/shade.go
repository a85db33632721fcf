package png

import (
	"image"
	"math"
	"math/bits"

	"github.com/meshexport/meshexport/internal/srgb"
)

// rgb is linear light.
type rgb struct{ r, g, b float32 }

func (c rgb) plus(d rgb) rgb       { return rgb{c.r + d.r, c.g + d.g, c.b + d.b} }
func (c rgb) times(d rgb) rgb      { return rgb{c.r * d.r, c.g * d.g, c.b * d.b} }
func (c rgb) scaled(k float32) rgb { return rgb{c.r * k, c.g * k, c.b * k} }

func (c rgb) store(pixel []byte, table *srgb.Table) {
	pixel[0], pixel[1], pixel[2], pixel[3] = table.Byte(c.r), table.Byte(c.g), table.Byte(c.b), 255
}

// chooseBackdrop is pale, unless a sample of the model's shapes is pale too.
func (r *renderer) chooseBackdrop() rgb {
	const mostShapes = 4096
	end := r.firstShape[len(r.Pieces)]
	var p painted
	var paleness float64
	step := end/mostShapes | 1 // odd, so as not to fall in with pairs of triangles
	for id := shapeID(1); id < end; id += step {
		r.paint(&p, id)
		c := p.albedo(int((p.a.x+p.b.x+p.c.x)/3), int((p.a.y+p.b.y+p.c.y)/3), 1)
		luminance := srgb.Clamp(0.21*c.r + 0.72*c.g + 0.07*c.b)
		paleness += float64(luminance-0.4) * max(1, math.Abs(p.area()))
	}
	if paleness > 0 {
		return rgb{0.045, 0.052, 0.068}
	}
	return rgb{0.84, 0.86, 0.89}
}

// resolve colours the band's pixels.
func (b *band) resolve(picture *image.RGBA) {
	table := srgb.Bytes()
	for y := b.bottom; y < b.bottom+bandSamples; y += samples {
		row := picture.Pix[picture.PixOffset(0, side-1-y/samples):][:picture.Stride]
		b.backdrop.store(row, table)
		for filled := 4; filled < len(row); filled *= 2 {
			copy(row[filled:], row[:filled])
		}
		for x := b.left / samples; x <= b.right/samples; x++ {
			if color, covered := b.pixel(x*samples, y); covered {
				color.store(row[4*x:], table)
			}
		}
	}
}

// sampleSet has a bit for each of a pixel's samples, row by row from its bottom left.
type sampleSet uint

const allSamples sampleSet = 1<<(samples*samples) - 1

func (s sampleSet) count() float32 { return float32(bits.OnesCount(uint(s))) }

// first returns the offset in its pixel of the set's first sample.
func (s sampleSet) first() (x, y int) {
	i := uint(bits.TrailingZeros(uint(s)))
	return int(i % samples), int(i / samples)
}

// pixel returns the colour of the pixel whose first sample is at (x, y), if any shape covers it.
// It shades each shape once.
func (b *band) pixel(x, y int) (color rgb, covered bool) {
	var ids [samples * samples]shapeID
	var some, differences shapeID
	for dy := range samples {
		cells := (*[samples]cell)(b.cells[y-b.bottom+dy][x:])
		for dx := range cells {
			id := shapeID(cells[dx])
			ids[dy*samples+dx] = id
			some, differences = some|id, differences|(id^ids[0])
		}
	}
	if some == 0 {
		return color, false
	}
	if differences == 0 {
		return b.painted(some).shade(x, y, allSamples), true
	}
	for rest := allSamples; rest != 0; {
		id, same := ids[bits.TrailingZeros(uint(rest))], sampleSet(0)
		for i := range ids {
			if ids[i] == id {
				same |= 1 << i
			}
		}
		seen := b.backdrop
		if id != 0 {
			seen = b.painted(id).shade(x, y, same)
		}
		color, rest = color.plus(seen.scaled(same.count()/(samples*samples))), rest&^same
	}
	return color, true
}

// shade returns the light that a shape gives back at some samples of a pixel.
func (p *painted) shade(x, y int, set sampleSet) rgb {
	dx, dy := set.first()
	diffuse, highlight := p.light(p.normal(x+dx, y+dy))
	c := p.albedo(x, y, set).times(diffuse).plus(rgb{highlight, highlight, highlight}).plus(p.glow)
	return rgb{min(c.r, 1), min(c.g, 1), min(c.b, 1)}
}

// normal returns a shape's unit normal at a sample, on the side that the viewer sees.
func (p *painted) normal(x, y int) (nx, ny, nz float32) {
	if p.normals == nil {
		return p.face[0], p.face[1], p.face[2]
	}
	u, v := p.shares(x, y)
	a, b, c := &p.normals[p.vertices[0]], &p.normals[p.vertices[1]], &p.normals[p.vertices[2]]
	nx, ny, nz = blend(a[0], b[0], c[0], u, v), blend(a[1], b[1], c[1], u, v), blend(a[2], b[2], c[2], u, v)
	scale := 1 / float32(math.Sqrt(float64(nx*nx+ny*ny+nz*nz)))
	switch agreement := nx*p.face[0] + ny*p.face[1] + nz*p.face[2]; {
	case agreement > 0:
		return nx * scale, ny * scale, nz * scale
	case agreement < 0:
		return -nx * scale, -ny * scale, -nz * scale
	}
	return p.face[0], p.face[1], p.face[2]
}

// light returns what a surface with the given unit normal gives back of a studio's lights: the
// factor for its colour, and a highlight to add.
func (s *surface) light(x, y, z float32) (diffuse rgb, highlight float32) {
	key := max(0, -0.4*x+0.504*y+0.583*z+0.13) // warm, from the upper left, wrapping a little
	fill := max(0, 0.85*x+0.53*z)              // cool, from the right
	sky := 0.14 + 0.08*y
	diffuse = rgb{sky + 0.78*key + 0.13*fill, sky + 0.75*key + 0.15*fill, sky + 0.69*key + 0.21*fill}

	// Schlick's stand-in for a power of the cosine to the key light's half vector.
	gloss := 1 - srgb.Clamp(s.Roughness)
	cosine, power := max(0, -0.252*x+0.317*y+0.914*z), 8+120*gloss*gloss
	peak := cosine / (power - power*cosine + cosine)
	rim := 1 - z
	return diffuse, (0.02+0.3*gloss*gloss)*peak*peak + 0.06*rim*rim*rim
}
