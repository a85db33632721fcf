package gltfdoc

import (
	"fmt"

	"github.com/meshexport/meshexport/internal/meshopt"
	"github.com/meshexport/meshexport/internal/source"
)

// Buffer is a buffer and its bytes.
type Buffer struct {
	ByteLength int

	// Data is nil for a placeholder, which only gives compressed views somewhere to decode to.
	Data []byte

	// Fallback marks a buffer whose contents compressed views also hold.
	Fallback bool
}

// Range locates bytes in a buffer.
type Range struct{ Buffer, ByteOffset, ByteLength int }

// View is a buffer view.
type View struct {
	Range
	ByteStride int
	Compressed *Compressed // or nil
}

// Compressed locates a view's meshopt stream.
type Compressed struct {
	Range
	meshopt.View
	Extension string
}

func (doc *Document) bytesOf(r Range) []byte {
	return doc.Buffers[r.Buffer].Data[r.ByteOffset:][:r.ByteLength:r.ByteLength]
}

// Bytes returns what a view holds, unless it is compressed.
func (doc *Document) Bytes(view int) []byte {
	if doc.Views[view].Compressed != nil {
		return nil
	}
	return doc.bytesOf(doc.Views[view].Range)
}

// Decompress returns what a compressed view holds.
func (doc *Document) Decompress(view int) ([]byte, error) {
	c, length := doc.Views[view].Compressed, doc.Views[view].ByteLength
	data, err := meshopt.Decode(doc.bytesOf(c.Range), c.View)
	switch {
	case err != nil:
		return nil, fmt.Errorf("buffer view %d: %w", view, err)
	case len(data) < length:
		return nil, fmt.Errorf("buffer view %d: it decodes to %d bytes, but its byteLength is %d", view, len(data), length)
	}
	return data[:length:length], nil
}

func (d *Decoder) buffer(f *source.File, first bool, chunk []byte) (b Buffer) {
	var uri string
	d.Object(func(key string) {
		switch key {
		case "byteLength":
			b.ByteLength = d.Int()
		case "uri":
			uri = d.Str()
		case "extensions":
			d.Extension(func(string) { b.Fallback = d.Value().Get("fallback").Bool() }, meshoptEXT, meshoptKHR)
		}
	})
	if d.Failed() || uri == "" && (!first || chunk == nil || b.Fallback) {
		return b
	}
	data, holder, err := chunk, "the GLB's binary chunk", error(nil)
	if embedded, ok := ParseDataURI(uri); ok {
		holder = "its data URI"
		data, err = embedded.Bytes()
	} else if uri != "" {
		holder = fmt.Sprintf("%q", FileName(uri))
		data, err = f.ReadFile(FileName(uri))
	}
	switch {
	case err != nil && b.Fallback: // nothing needs it
	case err != nil:
		d.Check(err)
	case len(data) < b.ByteLength:
		d.Fail("%s is shorter than the buffer's byteLength: it has %d bytes, not %d", holder, len(data), b.ByteLength)
	case b.ByteLength > 0:
		b.Data = data[:b.ByteLength]
	}
	return b
}

func (d *Decoder) view(int) (view View) {
	view.Buffer = -1
	d.Object(func(key string) {
		switch key {
		case "byteStride":
			view.ByteStride = d.Int()
		case "extensions":
			d.Extension(func(name string) { view.Compressed = d.compressed(name) }, meshoptEXT, meshoptKHR)
		default:
			d.rangeMember(&view.Range, key)
		}
	})
	d.checkRange(view.Range, view.Compressed == nil)
	return view
}

func (d *Decoder) compressed(extension string) *Compressed {
	c := &Compressed{Range: Range{Buffer: -1}, Extension: extension}
	d.Object(func(key string) {
		switch key {
		case "byteStride":
			c.ByteStride = d.Int()
		case "count":
			c.Count = d.Int()
		case "mode":
			c.Mode = d.Str()
		case "filter":
			c.Filter = d.Str()
		default:
			d.rangeMember(&c.Range, key)
		}
	})
	d.checkRange(c.Range, true)
	return c
}

func (d *Decoder) rangeMember(r *Range, key string) {
	switch key {
	case "buffer":
		r.Buffer = d.Index(Buffers)
	case "byteOffset":
		r.ByteOffset = d.Int()
	case "byteLength":
		r.ByteLength = d.Int()
	}
}

func (d *Decoder) checkRange(r Range, needsData bool) {
	switch end := r.ByteOffset + r.ByteLength; {
	case d.Failed():
	case r.Buffer < 0:
		d.Fail("it names no buffer")
	case end > d.Buffers[r.Buffer].ByteLength:
		d.Fail("it ends at byte %d, past the end of buffer %d, which has %d", end, r.Buffer, d.Buffers[r.Buffer].ByteLength)
	case needsData && end > len(d.Buffers[r.Buffer].Data):
		d.Fail("buffer %d has no data: it has no uri, and is not a GLB's binary chunk", r.Buffer)
	}
}
