package emu

import (
	"errors"
	"fmt"
	"math"

	"github.com/meshexport/meshexport/ptx"
)

// dimensions returns how many coordinates a texture or surface instruction uses.
func dimensions(form *ptx.Form) int {
	return int(form.Which(ptx.Dim1, ptx.Dim2, ptx.Dim3)-ptx.Dim1) + 1
}

// image returns the object whose handle a lane holds. If dims is not 0, it must have that many dimensions.
func (w *warp) image(handle operand, lane int, surface bool, dims int) *image {
	h, kind := w.read(handle)[lane], "texture"
	if surface {
		kind = "surface"
	}
	im := w.images[h]
	if im == nil || im.surface != surface {
		w.fail(lane, fmt.Errorf("%#x is not a %s object", h, kind))
	}
	if has := 1 + min(im.Height, 1) + min(im.Depth, 1); dims != 0 && has != dims {
		w.fail(lane, fmt.Errorf("the %s is %dD, not %dD", kind, has, dims))
	}
	return im
}

// imageSize decodes txq and suq.
func (d *decoder) imageSize(in *ptx.Instr) {
	handle, dst := d.source(in.Src[0]), d.destination(in.Dst[0])
	axis := in.Form.Which(ptx.Width, ptx.Height, ptx.Depth) - ptx.Width
	d.step.run = func(w *warp, active mask) {
		for lane := range active.all {
			w.registers[dst][lane] = uint64(w.image(handle, lane, in.Form.Op == ptx.OpSuq, 0).extent()[axis])
		}
	}
}

// texture decodes tex and tld4. Arrays have one level of detail, so a level makes no difference.
func (d *decoder) texture(in *ptx.Instr) {
	form, dims := in.Form, dimensions(in.Form)
	handle, coordinates, dst := d.source(in.Src[0]), d.sources(in.Src[1:1+dims]), d.destinations(in.Dst)
	gathered := [...]int{ptx.Red: 0, ptx.Green: 1, ptx.Blue: 2, ptx.Alpha: 3}[form.Which(ptx.Red, ptx.Green, ptx.Blue, ptx.Alpha)]
	d.step.run = func(w *warp, active mask) {
		for lane := range active.all {
			im := w.image(handle, lane, false, dims)
			if im.readsIntegers() == form.Type().IsFloat() {
				w.fail(lane, fmt.Errorf("the texture's format and read mode do not give %v", form.Type()))
			}
			var at [3]uint64
			for axis, o := range coordinates {
				at[axis] = w.read(o)[lane]
			}
			var result [4]float64
			switch {
			case form.Op == ptx.OpTld4:
				result = im.gather(im.taps(at, true), gathered)
			case form.Types[1] == ptx.F32:
				result = im.filter(im.taps(at, im.Linear))
			case dims == 1:
				w.fail(lane, errors.New("one integer coordinate is for a texture over linear memory: a GPU gives zeros for an array, which needs an f32"))
			default:
				result = im.fetch([3]int{int(int32(at[0])), int(int32(at[1])), int(int32(at[2]))})
			}
			for i, r := range dst {
				w.registers[r][lane] = im.encode(result[i])
			}
		}
	}
}

// tap is a coordinate in texels: the one at or before it, and the weight of the one after.
type tap struct {
	texel  int
	weight float64
}

// taps decodes f32 coordinates. A GPU samples an array of one dimension as a row of two, at y = 0.
func (im *image) taps(coordinates [3]uint64, linear bool) (at [3]tap) {
	for axis := range 2 + min(im.Depth, 1) {
		x := float64(asF32(coordinates[axis]))
		if im.Normalised {
			x *= float64(im.extent()[axis])
		}
		if math.IsNaN(x) {
			x = 0
		}
		if x = min(max(x, -1<<30), 1<<30); linear {
			fixed := int64(math.Floor((x-0.5)*256 + 0.5))
			at[axis] = tap{int(fixed >> 8), float64(fixed&255) / 256}
		} else {
			at[axis].texel = int(math.Floor(x))
		}
	}
	return at
}

// filter blends the texels around a point.
func (im *image) filter(at [3]tap) [4]float64 {
	zero := math.Copysign(0, -1) // adding to it changes nothing, not even a zero's sign
	sum := [4]float64{zero, zero, zero, zero}
	for corner := range 8 {
		weight, texel := 1.0, [3]int{}
		for axis, t := range at {
			if texel[axis] = t.texel; corner>>axis&1 == 0 {
				weight *= 1 - t.weight
			} else {
				weight *= t.weight
				texel[axis]++
			}
		}
		if weight == 0 {
			continue
		}
		for i, value := range im.fetch(im.inside(texel)) {
			sum[i] += weight * value
		}
	}
	return sum
}

// gather returns one channel of the four texels around a point.
func (im *image) gather(at [3]tap, channel int) (values [4]float64) {
	for i, corner := range [...][2]int{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
		values[i] = im.fetch(im.inside([3]int{at[0].texel + corner[0], at[1].texel + corner[1]}))[channel]
	}
	return values
}

// inside brings a texel within the array, but for the axes that have a border.
func (im *image) inside(texel [3]int) [3]int {
	for axis, n := range im.extent() {
		switch i, mode := texel[axis], im.Addressing[axis]; {
		case mode == Wrap && im.Normalised:
			texel[axis] = (i%n + n) % n
		case mode == Mirror && im.Normalised:
			i = (i%(2*n) + 2*n) % (2 * n)
			texel[axis] = min(i, 2*n-1-i)
		case mode != Border:
			texel[axis] = min(max(i, 0), n-1)
		}
	}
	return texel
}

// fetch reads a texel. One outside the array is zero, and so is a channel that the array lacks.
func (im *image) fetch(texel [3]int) (values [4]float64) {
	size := im.extent()
	for axis, i := range texel {
		if i < 0 || i >= size[axis] {
			return values
		}
	}
	first := ((texel[2]*size[1]+texel[1])*size[0] + texel[0]) * im.Channels
	for i := range im.Channels {
		values[i] = im.decode(first + i)
	}
	return values
}

// decode reads the channel at an index into the whole array.
func (im *image) decode(index int) float64 {
	n := im.Format.Size()
	raw := element(im.Data[index*n:][:n])
	value, most := float64(raw), float64(ones(uint(8*n)))
	switch im.Format {
	case F16:
		return f16.value(raw)
	case F32:
		return f32.value(raw)
	case S8, S16, S32:
		value, most = float64(signExtend(raw, uint(8*n))), float64(ones(uint(8*n-1)))
	}
	if im.readsIntegers() {
		return value
	}
	return max(value/most, -1)
}

func (im *image) encode(value float64) uint64 {
	if im.readsIntegers() {
		return uint64(uint32(int64(value)))
	}
	return fromF32(float32(value))
}
