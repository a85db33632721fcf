package gltfdoc

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// Reader turns accessors into slices. It reads each accessor once, so its users share the slice,
// and it lends the document's own memory where that needs no conversion and nothing else uses it.
type Reader struct {
	doc  *Document
	file *source.File

	decompressed [][]byte // by view; nil if none is compressed
	overlapped   []bool   // by accessor
	cache        []any    // by accessor, a pointer to its first number
}

// NewReader decompresses a document's views.
func NewReader(doc *Document, f *source.File) (*Reader, error) {
	r := &Reader{doc, f, nil, doc.findOverlaps(), make([]any, len(doc.Accessors))}
	var compressed []int
	for i, view := range doc.Views {
		if view.Compressed != nil {
			if err := f.Reserve(view.Compressed.Count, view.Compressed.ByteStride); err != nil {
				return nil, fmt.Errorf("buffer view %d: %w", i, err)
			}
			compressed = append(compressed, i)
		}
	}
	if compressed == nil {
		return r, nil
	}
	r.decompressed = make([][]byte, len(doc.Views))
	errs := make([]error, len(compressed))
	parallel.For(len(compressed), func(i int) {
		r.decompressed[compressed[i]], errs[i] = doc.Decompress(compressed[i])
	})
	return r, cmp.Or(errs...)
}

// View returns the bytes of a buffer view.
func (r *Reader) View(i int) []byte {
	if r.doc.Views[i].Compressed != nil {
		return r.decompressed[i]
	}
	return r.doc.Bytes(i)
}

// Read returns all of an accessor's numbers, element after element.
func Read[T Number](r *Reader, index int) ([]T, error) {
	a := &r.doc.Accessors[index]
	// Every use counts, since each costs time in what follows even if it shares memory.
	size := a.Width() * int(unsafe.Sizeof(T(0)))
	if a.View == mesh.None {
		size *= source.ZerosCost
	}
	if err := r.file.Reserve(a.Count, size); err != nil {
		return nil, fmt.Errorf("accessor %d has %d elements: %w", index, a.Count, err)
	}
	if first, ok := r.cache[index].(*T); ok {
		return unsafe.Slice(first, a.Count*a.Width()), nil
	}
	var numbers []T
	switch {
	case a.View == mesh.None:
		numbers = make([]T, a.Count*a.Width())
	case a.Sparse != nil:
		numbers = unpack[T](r, &a.Elements, mesh.None)
	default:
		numbers = unpack[T](r, &a.Elements, index)
	}
	indices, values, err := ReadSparse[T](r, index)
	if err != nil {
		return nil, err
	}
	for i, element := range indices {
		copy(numbers[int(element)*a.Width():], values[i*a.Width():][:a.Width()])
	}
	r.cache[index] = unsafe.SliceData(numbers)
	return numbers, nil
}

// ReadSparse returns the elements that an accessor's sparse part replaces, and their numbers.
func ReadSparse[T Number](r *Reader, index int) (indices []uint32, values []T, err error) {
	a := &r.doc.Accessors[index]
	if a.Sparse == nil {
		return nil, nil, nil
	}
	if err := r.file.Reserve(a.Sparse.Indices.Count, 4+a.Width()*int(unsafe.Sizeof(T(0)))); err != nil {
		return nil, nil, fmt.Errorf("accessor %d has %d sparse elements: %w", index, a.Sparse.Indices.Count, err)
	}
	borrower := index
	if a.View != mesh.None {
		borrower = mesh.None // the values are copied over the view's
	}
	indices, values = unpack[uint32](r, &a.Sparse.Indices, mesh.None), unpack[T](r, &a.Sparse.Values, borrower)
	if last := slices.Max(indices); int(last) >= a.Count {
		return nil, nil, fmt.Errorf("accessor %d has %d elements, but its sparse part replaces element %d", index, a.Count, last)
	}
	return indices, values, nil
}

// unpack reads a run of elements. It may share the view's memory with one accessor, or mesh.None.
func unpack[T Number](r *Reader, e *Elements, borrower int) []T {
	data := r.View(e.View)[e.Offset:][:r.doc.Extent(e)]
	numbers, shared := unpackNumbers[T](e, data, r.doc.stride(e), borrower != mesh.None && !r.overlapped[borrower])
	if shared && r.doc.Views[e.View].Compressed == nil {
		r.doc.Accessors[borrower].lent = true
	}
	return numbers
}
