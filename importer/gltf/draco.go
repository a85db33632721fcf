package gltf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/internal/draco"
	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/internal/parallel"
)

// dracoPrimitive is a primitive's use of a compressed mesh.
type dracoPrimitive struct {
	stream *dracoStream
	ids    attributes
}

// dracoStream is a buffer view and, once it is decoded, its mesh.
type dracoStream struct {
	view int
	*draco.Mesh
}

func decodeDracoPrimitive(d *decoder) *dracoPrimitive {
	p := &dracoPrimitive{}
	d.Object(func(key string) {
		switch key {
		case "bufferView":
			p.stream = &dracoStream{view: d.Index(gltfdoc.BufferViews)}
		case "attributes":
			p.ids = decodeAttributes(d, func(string) int { return d.Int() })
		}
	})
	if p.stream == nil {
		d.Fail("it names no buffer view")
	}
	return p
}

// decodeDraco decodes each stream once, however many primitives use it.
func (r *reader) decodeDraco(meshes []meshJSON) {
	if r.Failed() {
		return
	}
	var streams []*dracoStream
	byView := map[int]*dracoStream{}
	for _, m := range meshes {
		for _, p := range m.primitives {
			if p.draco == nil {
				continue
			}
			if stream := p.draco.stream; byView[stream.view] == nil {
				byView[stream.view], streams = stream, append(streams, stream)
			}
			p.draco.stream = byView[p.draco.stream.view]
		}
	}
	errs := make([]error, len(streams))
	parallel.For(len(streams), func(i int) {
		s := streams[i]
		if s.Mesh, errs[i] = draco.Decode(r.data.View(s.view), r.file.Reserve); errs[i] != nil {
			errs[i] = fmt.Errorf("the Draco mesh in buffer view %d: %w", s.view, errs[i])
		}
	})
	r.Check(cmp.Or(errs...))
}

// dracoAttribute is [attribute] for one that has no data of its own. One that the stream lacks too is all zeros.
func dracoAttribute[T gltfdoc.Number](r vertexReader, name string, accessor *gltfdoc.Accessor) (all []T, width int) {
	id, listed := r.draco.ids.get(name)
	a := r.draco.stream.Attribute(id)
	switch {
	case !listed:
		width = accessor.Width()
	case a == nil:
		r.Fail("%s is attribute %d of the Draco mesh, which has no such attribute", name, id)
	default:
		width = a.Components
	}
	if r.Check(r.file.Reserve(r.count, 4*width)); r.Failed() {
		return nil, 0
	}
	if !listed {
		return make([]T, r.count*width), width
	}
	if a.Floats == nil {
		return gltfdoc.Convert[T](a.Ints, &accessor.Elements), width
	}
	if floats, ok := any(a.Floats).([]T); ok {
		return slices.Clip(floats), width
	}
	return gltfdoc.Convert[T](a.Floats, &accessor.Elements), width
}
