package emu

import (
	"fmt"
	"maps"
	"slices"
)

// Format is the type of a texel's channels. Its values are those of CUDA's CUarray_format.
type Format int

// The channel formats.
const (
	U8  Format = 0x01
	U16 Format = 0x02
	U32 Format = 0x03
	S8  Format = 0x08
	S16 Format = 0x09
	S32 Format = 0x0a
	F16 Format = 0x10
	F32 Format = 0x20
)

// Size returns the bytes in one channel, or 0 for an unknown format.
func (f Format) Size() int {
	switch f {
	case U8, S8:
		return 1
	case U16, S16, F16:
		return 2
	case U32, S32, F32:
		return 4
	}
	return 0
}

// Array is the storage behind textures and surfaces. As on a GPU, it has no address.
type Array struct {
	Width, Height, Depth int // Height is 0 in one dimension, and Depth is 0 in one or two
	Format               Format
	Channels             int // 1, 2 or 4

	// Data holds the texels, little-endian, with x varying fastest and no padding. The caller owns
	// it: kernels read and write it in place, and the caller may do so between launches.
	Data []byte
}

// Addressing says what a texture gives for a coordinate outside it.
// Its values are those of CUDA's CUaddress_mode.
type Addressing int

// The addressing modes. Wrap and Mirror need normalised coordinates, and act as Clamp without.
const (
	Wrap Addressing = iota
	Clamp
	Mirror
	Border // zero
)

// Sampler says how a texture reads its array. It does not apply to integer coordinates, which give
// zero outside. As on a GPU, a filtered array of one dimension is halved by a Border along y.
type Sampler struct {
	Addressing [3]Addressing
	Linear     bool // filter, with CUDA's 8-bit weights, instead of taking the nearest texel
	Normalised bool // coordinates run from 0 to 1, instead of counting texels
	Integers   bool // read 8- and 16-bit integers as they are, instead of as fractions of their range
}

// image is a texture or surface object.
type image struct {
	Array
	Sampler
	surface bool
}

// NewTexture makes a texture object, and returns the handle that a kernel takes as a parameter.
func (m *Machine) NewTexture(a Array, s Sampler) (uint64, error) {
	im := &image{Array: a, Sampler: s}
	if slices.Min(s.Addressing[:]) < Wrap || slices.Max(s.Addressing[:]) > Border {
		return 0, fmt.Errorf("unknown addressing mode in %v", s.Addressing)
	}
	if s.Linear && im.readsIntegers() {
		return 0, fmt.Errorf("a texture that is read as integers cannot be filtered")
	}
	return m.addImage(im)
}

// NewSurface makes a surface object, and returns the handle that a kernel takes as a parameter.
func (m *Machine) NewSurface(a Array) (uint64, error) {
	return m.addImage(&image{Array: a, surface: true})
}

func (m *Machine) addImage(im *image) (uint64, error) {
	if err := im.check(); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.handles++
	m.images = maps.Clone(m.images) // running launches keep the old map
	m.images[m.handles] = im
	return m.handles, nil
}

// Destroy releases a texture or surface object.
func (m *Machine) Destroy(handle uint64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.images[handle] == nil {
		return fmt.Errorf("%#x is not a texture or surface object", handle)
	}
	m.images = maps.Clone(m.images)
	delete(m.images, handle)
	return nil
}

func (a *Array) check() error {
	const maxSide = 1 << 17
	if a.Width < 1 || min(a.Height, a.Depth) < 0 || a.Height == 0 && a.Depth > 0 || max(a.Width, a.Height, a.Depth) > maxSide {
		return fmt.Errorf("an array cannot be %d by %d by %d texels", a.Width, a.Height, a.Depth)
	}
	if a.Format.Size() == 0 {
		return fmt.Errorf("unknown array format %#x", int(a.Format))
	}
	if a.Channels != 1 && a.Channels != 2 && a.Channels != 4 {
		return fmt.Errorf("an array has 1, 2 or 4 channels, not %d", a.Channels)
	}
	size := a.extent()
	if want := size[0] * size[1] * size[2] * a.texelSize(); len(a.Data) != want {
		return fmt.Errorf("the array has %d bytes of data, but its shape needs %d", len(a.Data), want)
	}
	return nil
}

func (a *Array) extent() [3]int { return [3]int{a.Width, max(a.Height, 1), max(a.Depth, 1)} }

func (a *Array) texelSize() int { return a.Channels * a.Format.Size() }

func (im *image) readsIntegers() bool {
	return im.Format == U32 || im.Format == S32 || im.Integers && im.Format != F16 && im.Format != F32
}
