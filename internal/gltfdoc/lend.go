package gltfdoc

import (
	"cmp"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

// Lent returns the memory of an accessor's elements, or of its sparse values, if the imported model
// shares it. An edit to the model in place is then an edit to the buffer too.
func (doc *Document) Lent(index int) []byte {
	a := &doc.Accessors[index]
	if !a.lent {
		return nil
	}
	part := &a.Elements
	if a.Sparse != nil {
		part = &a.Sparse.Values
	}
	return doc.Bytes(part.View)[part.Offset:][:doc.Extent(part)]
}

// findOverlaps marks the accessors that have bytes in common with other data. They are never
// lent, so that editing one thing cannot change another.
func (doc *Document) findOverlaps() []bool {
	type span struct {
		start, end       int
		buffer, accessor int32
	}
	spans := make([]span, 0, len(doc.Accessors)+len(doc.ImageViews))
	add := func(view, offset, length, accessor int) {
		v := &doc.Views[view]
		spans = append(spans, span{v.ByteOffset + offset, v.ByteOffset + offset + length, int32(v.Buffer), int32(accessor)})
	}
	for i := range doc.Accessors {
		for _, part := range doc.Accessors[i].Parts {
			add(part.View, part.Offset, doc.Extent(part), i)
		}
	}
	noAccessor := len(doc.Accessors)
	for _, view := range doc.ImageViews {
		if view != mesh.None {
			add(view, 0, doc.Views[view].ByteLength, noAccessor)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(int(a.buffer-b.buffer), a.start-b.start) })
	overlapped := make([]bool, noAccessor+1)
	furthest := span{buffer: -1}
	for _, s := range spans {
		if s.buffer == furthest.buffer && s.start < furthest.end {
			overlapped[s.accessor], overlapped[furthest.accessor] = true, true
		}
		if s.buffer != furthest.buffer || s.end > furthest.end {
			furthest = s
		}
	}
	return overlapped[:noAccessor]
}
