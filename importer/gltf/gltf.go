// Package gltf reads glTF 2.0 files: .gltf, .glb and .vrm, with Draco or meshopt compression or none.
//
// The model keeps the file's indices, and its Source lets the glTF exporter restore all that a
// model does not hold. Whatever the file uses twice, such as the keys of two channels, is one slice.
package gltf

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// Sniff reports whether f is a GLB file or starts like a JSON object.
func Sniff(f *source.File) bool {
	if bytes.HasPrefix(f.Data, []byte(gltfdoc.Magic)) {
		return true
	}
	// The free text that starts a binary STL is followed by zeros, within 84 bytes.
	head := source.Text(f.Data[:min(len(f.Data), 4096)])
	return bytes.HasPrefix(bytes.TrimLeft(head, " \t\r\n"), []byte("{")) && bytes.IndexByte(head[:min(len(head), 84)], 0) < 0
}

type decoder = gltfdoc.Decoder

// reader fills in a model. Like its Decoder, it carries on harmlessly after a fault.
type reader struct {
	gltfdoc.Decoder
	file  *source.File
	data  *gltfdoc.Reader
	model *mesh.Model

	warned map[string]bool
}

// Read reads a model, which the caller must validate. The model shares memory with f.Data.
func Read(f *source.File) (*mesh.Model, error) {
	doc, err := gltfdoc.Parse(f)
	if err != nil {
		return nil, err
	}
	data, err := gltfdoc.NewReader(doc, f)
	if err != nil {
		return nil, err
	}
	m := &mesh.Model{Source: doc}
	r := &reader{gltfdoc.Decoder{Document: doc}, f, data, m, map[string]bool{}}
	for _, step := range []func(){r.readAppearance, r.readMeshes, r.readSkins, r.readNodes, r.readScene, r.readClips} {
		if step(); r.Failed() {
			return nil, r.Err()
		}
	}
	doc.Imported = doc.Snapshot(m)
	return m, nil
}

// warn reports the first fault of each kind.
func (r *reader) warn(format string, args ...any) {
	if !r.warned[format] {
		r.warned[format] = true
		r.file.Warn(fmt.Sprintf(format, args...))
	}
}

// label returns a name as valid UTF-8. Whatever its JSON holds, it is no reason to refuse a file.
func label(json string) string { return strings.ToValidUTF8(gltfdoc.Unquote(json), "\uFFFD") }

// numbers reads an accessor whose elements must have a width, or any width if that is 0.
func numbers[T gltfdoc.Number](r *reader, accessor, width int) []T {
	if r.Failed() {
		return nil
	}
	if found := r.Accessors[accessor].Width(); width != 0 && found != width {
		r.Fail("accessor %d has %d numbers in each element, expected %d", accessor, found, width)
		return nil
	}
	all, err := gltfdoc.Read[T](r.data, accessor)
	r.Check(err)
	return all
}

// reshape cuts or pads each run of from numbers to a run of to numbers.
func (r *reader) reshape(all []float32, from, to int, pad float32) []float32 {
	if from == to || len(all) == 0 {
		return all
	}
	count := len(all) / from
	if r.Check(r.file.Reserve(count, 4*to)); r.Failed() {
		return nil
	}
	reshaped := make([]float32, count*to)
	for i := range count {
		run := reshaped[i*to:][:to]
		for k := copy(run, all[i*from:][:from]); k < to; k++ {
			run[k] = pad
		}
	}
	return reshaped
}
