package gltf

import (
	"slices"

	"github.com/meshexport/meshexport/internal/gltfdoc"
)

// trimmer cuts the bytes of orphans out of the source's buffers.
type trimmer struct {
	*editor
	accessors usage

	// whole holds the views that are used other than by accessors.
	whole usage

	// For each view, whether an orphaned accessor used it, and what the other accessors use.
	hadOrphan []bool
	parts     [][]span

	kept []keptBytes // by buffer
}

func (e *editor) trimBuffers() error {
	t := trimmer{editor: e, accessors: e.orphanAccessors()}
	if t.accessors.was == nil && !e.mayOrphanViews() {
		return nil
	}
	t.whole = e.usageOf(viewReferences())
	if !t.findParts() {
		return nil
	}
	e.sourceBuffers, e.sourceViews = slices.Clone(e.sourceBuffers), slices.Clone(e.sourceViews)
	if err := t.decompressCutViews(); err != nil {
		return err
	}
	t.cutBuffers()
	t.shrinkViews()
	return nil
}

// findParts reports whether there is anything to cut.
func (t *trimmer) findParts() bool {
	t.hadOrphan, t.parts = make([]bool, len(t.doc.Views)), make([][]span, len(t.doc.Views))
	for i := range t.doc.Accessors {
		for _, part := range t.doc.Accessors[i].Parts {
			if t.accessors.orphaned(i) {
				t.hadOrphan[part.View] = true
				continue
			}
			// Whole rows are kept, so that elements stay aligned, and interleaved ones stay in step.
			view := &t.doc.Views[part.View]
			row, end := max(view.ByteStride, 4), part.Offset+t.doc.Extent(part)
			rows := span{part.Offset / row * row, min((end+row-1)/row*row, view.ByteLength)}
			t.parts[part.View] = append(t.parts[part.View], rows)
		}
	}
	for i := range t.doc.Views {
		if t.isCut(i) {
			return true
		}
	}
	return false
}

// isCut reports whether a view is to keep only its parts, if it has any.
func (t *trimmer) isCut(view int) bool {
	return (t.hadOrphan[view] || t.whole.was[view]) && !t.whole.now[view]
}

func (t *trimmer) isEmptied(view int) bool { return t.isCut(view) && len(t.parts[view]) == 0 }

// decompressCutViews moves each compressed view that is kept in part to a new buffer.
func (t *trimmer) decompressCutViews() error {
	var plain []byte
	for i := range t.sourceViews {
		view := &t.sourceViews[i]
		if view.Compressed == nil || !t.isCut(i) || t.isEmptied(i) {
			continue
		}
		data, err := t.doc.Decompress(i)
		if err != nil {
			return err
		}
		view.Buffer, view.ByteOffset, view.Compressed = len(t.sourceBuffers), len(plain), nil
		plain = append(append(plain, data...), zeros[:-len(data)&3]...)
	}
	if plain != nil {
		t.sourceBuffers = append(t.sourceBuffers, gltfdoc.Buffer{Data: plain})
	}
	return nil
}

func (t *trimmer) cutBuffers() {
	needed := make([][]span, len(t.sourceBuffers))
	need := func(buffer, offset int, parts ...span) {
		for _, part := range parts {
			needed[buffer] = append(needed[buffer], span{offset + part.start, offset + part.end})
		}
	}
	for i, view := range t.sourceViews {
		if t.isCut(i) {
			need(view.Buffer, view.ByteOffset, t.parts[i]...)
			continue
		}
		need(view.Buffer, view.ByteOffset, span{0, view.ByteLength})
		if c := view.Compressed; c != nil {
			need(c.Buffer, c.ByteOffset, span{0, c.ByteLength})
		}
	}
	t.kept = make([]keptBytes, len(t.sourceBuffers))
	for i := range t.sourceBuffers {
		if b := &t.sourceBuffers[i]; b.Data != nil {
			t.kept[i], b.Data = keep(b.Data, needed[i])
		}
	}
}

// shrinkViews fits the views, and their accessors, to the bytes that are kept.
func (t *trimmer) shrinkViews() {
	starts := make([]int, len(t.sourceViews)) // in the buffers before the cut
	first := max(slices.IndexFunc(t.sourceBuffers, holdsData), 0)
	for i := range t.sourceViews {
		view := &t.sourceViews[i]
		if t.isEmptied(i) {
			*view = gltfdoc.View{Range: gltfdoc.Range{Buffer: first, ByteLength: 1}} // the least that glTF allows
			continue
		}
		used := span{0, view.ByteLength}
		if t.isCut(i) {
			used = hull(t.parts[i])
		}
		kept := t.kept[view.Buffer]
		starts[i], view.ByteOffset = view.ByteOffset, kept.move(view.ByteOffset+used.start)
		view.ByteLength = kept.move(starts[i]+used.end) - view.ByteOffset
		if c := view.Compressed; c != nil {
			view.Compressed = new(*c)
			view.Compressed.ByteOffset = t.kept[c.Buffer].move(c.ByteOffset)
		}
	}
	for i := range t.doc.Accessors {
		if !t.accessors.orphaned(i) {
			t.moveAccessor(i, starts)
		}
	}
}

func (t *trimmer) moveAccessor(i int, viewStarts []int) {
	for path, part := range t.doc.Accessors[i].Parts {
		view := &t.sourceViews[part.View]
		if offset := t.kept[view.Buffer].move(viewStarts[part.View]+part.Offset) - view.ByteOffset; offset != part.Offset {
			json := t.get(gltfdoc.Accessors, i)
			json.Set(path+"byteOffset", unlessZero(offset))
			t.put(gltfdoc.Accessors, i, json.String())
		}
	}
}
