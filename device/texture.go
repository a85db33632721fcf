package device

import (
	"fmt"

	"github.com/meshexport/meshexport/ptx/emu"
)

// TextureFormat describes a texture's texels, and how tex instructions read them.
type TextureFormat struct {
	Width, Height, Depth int        // Height is 0 in one dimension, and Depth is 0 in one or two
	Type                 emu.Format // of each channel, such as emu.F32
	Channels             int        // 1, 2 or 4
	Sampler              emu.Sampler
}

// size returns the bytes in a row of texels, and the rows in all.
func (f TextureFormat) size() (rowBytes, rows int) {
	return f.Width * f.Channels * f.Type.Size(), max(f.Height, 1) * max(f.Depth, 1)
}

// Texture is an array of texels in one, two or three dimensions. A kernel reads it through a
// texture object, or reads and writes it through a surface object.
type Texture struct {
	array   *resource
	backend backendTexture
	size    int
}

// NewTexture makes a texture from texels, a slice with x varying fastest and no padding. With nil,
// every texel is zero.
func (d *Device) NewTexture(f TextureFormat, texels any) (*Texture, error) {
	const maxExtent = 1 << 18
	rowBytes, rows := f.size()
	if rowBytes <= 0 || min(f.Width, f.Height, f.Depth) < 0 || max(f.Width, f.Height, f.Depth) > maxExtent ||
		f.Height == 0 && f.Depth != 0 || f.Channels != 1 && f.Channels != 2 && f.Channels != 4 ||
		int64(rowBytes)*int64(rows) > emu.MaxAlloc {
		return nil, fmt.Errorf("cannot make a %d × %d × %d texture with %d channels of type %#x",
			f.Width, f.Height, f.Depth, f.Channels, int(f.Type))
	}
	t := &Texture{size: rowBytes * rows}
	err := d.do(func() (err error) {
		if t.backend, err = d.backend.newTexture(f); err == nil {
			t.array = d.own("texture", t.backend.close)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("making a texture: %w", err)
	}
	if texels == nil {
		texels = make([]byte, t.size)
	}
	if err := t.Upload(texels); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Handle returns the texture object, to pass to a kernel that reads with tex, tld4 or txq.
func (t *Texture) Handle() uint64 {
	texture, _ := t.backend.handles()
	return texture
}

// Surface returns the surface object, to pass to a kernel that uses suld, sust, sured or suq.
func (t *Texture) Surface() uint64 {
	_, surface := t.backend.handles()
	return surface
}

// Upload replaces every texel, in the order of the default stream.
func (t *Texture) Upload(texels any) error { return t.copy(texels, t.backend.upload) }

// Download reads every texel into a slice, in the order of the default stream.
func (t *Texture) Download(texels any) error { return t.copy(texels, t.backend.download) }

func (t *Texture) copy(texels any, transfer func([]byte) error) error {
	data, err := bytesOf(texels)
	if err != nil {
		return err
	}
	if len(data) != t.size {
		return fmt.Errorf("the slice has %d bytes, but the texture has %d", len(data), t.size)
	}
	return t.array.do(func() error { return transfer(data) })
}

// Close waits for the device's work, and releases the texture and both of its objects.
func (t *Texture) Close() error { return t.array.close() }
