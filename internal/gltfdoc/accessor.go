package gltfdoc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/meshexport/meshexport/mesh"
)

// Elements locates a run of elements in a buffer view.
type Elements struct {
	View          int // or mesh.None, for zeros
	Offset, Count int
	ComponentType gltf.ComponentType
	Type          gltf.AccessorType
	Normalized    bool
	packed        bool // whatever the view's stride
}

// Accessor is an accessor, less its name, bounds and extras.
type Accessor struct {
	Elements
	Sparse *Sparse // nil if no element is replaced
	lent   bool
}

// Sparse holds which of an accessor's elements are replaced, and by what.
type Sparse struct{ Indices, Values Elements }

// How a file spells each component type and accessor type, and their sizes. The schema's own
// methods build a map at each call.
var (
	ComponentCodes = [...]int{
		gltf.ComponentByte: 5120, gltf.ComponentUbyte: 5121, gltf.ComponentShort: 5122,
		gltf.ComponentUshort: 5123, gltf.ComponentUint: 5125, gltf.ComponentFloat: 5126,
	}
	componentSizes = [...]int{
		gltf.ComponentByte: 1, gltf.ComponentUbyte: 1, gltf.ComponentShort: 2,
		gltf.ComponentUshort: 2, gltf.ComponentUint: 4, gltf.ComponentFloat: 4,
	}
	TypeNames = [...]string{
		gltf.AccessorScalar: "SCALAR", gltf.AccessorVec2: "VEC2", gltf.AccessorVec3: "VEC3", gltf.AccessorVec4: "VEC4",
		gltf.AccessorMat2: "MAT2", gltf.AccessorMat3: "MAT3", gltf.AccessorMat4: "MAT4",
	}
	TypeWidths = [...]int{
		gltf.AccessorScalar: 1, gltf.AccessorVec2: 2, gltf.AccessorVec3: 3, gltf.AccessorVec4: 4,
		gltf.AccessorMat2: 4, gltf.AccessorMat3: 9, gltf.AccessorMat4: 16,
	}
)

// Width returns the count of numbers in one element.
func (e *Elements) Width() int { return TypeWidths[e.Type] }

// size leaves out the padding of small matrices, which no part of a model is read from.
func (e *Elements) size() int { return componentSizes[e.ComponentType] * e.Width() }

// stride returns the distance between elements that have a view.
func (doc *Document) stride(e *Elements) int {
	if stride := doc.Views[e.View].ByteStride; stride != 0 && !e.packed {
		return stride
	}
	return e.size()
}

// Extent returns the bytes from the first element to the end of the last.
func (doc *Document) Extent(e *Elements) int {
	if e.Count == 0 {
		return 0
	}
	return (e.Count-1)*doc.stride(e) + e.size()
}

// Parts yields each run of the accessor that lies in a view, with the path to it in the JSON.
func (a *Accessor) Parts(yield func(path string, e *Elements) bool) {
	if a.View != mesh.None && !yield("", &a.Elements) {
		return
	}
	if a.Sparse != nil && yield("sparse.indices.", &a.Sparse.Indices) {
		yield("sparse.values.", &a.Sparse.Values)
	}
}

// The values of required members that have not been seen.
const (
	noComponentType = gltf.ComponentType(len(ComponentCodes))
	noType          = gltf.AccessorType(len(TypeNames))
)

func (d *Decoder) accessor(int) (a Accessor) {
	a.Elements = Elements{View: mesh.None, Count: -1, ComponentType: noComponentType, Type: noType}
	d.Object(func(key string) {
		switch key {
		case "normalized":
			a.Normalized = d.Value().Bool()
		case "count":
			a.Count = d.Int()
		case "type":
			a.Type = d.accessorType()
		case "sparse":
			a.Sparse = d.sparse()
		default:
			d.storage(&a.Elements, key)
		}
	})
	if a.ComponentType == noComponentType || a.Type == noType || a.Count < 0 {
		d.Fail("it lacks a componentType, a type or a count")
	}
	if s := a.Sparse; s != nil {
		s.Values.ComponentType, s.Values.Type, s.Values.Normalized = a.ComponentType, a.Type, a.Normalized
	}
	return a
}

// storage reads the members that an accessor has in common with its sparse parts.
func (d *Decoder) storage(e *Elements, key string) {
	switch key {
	case "bufferView":
		e.View = d.Index(BufferViews)
	case "byteOffset":
		e.Offset = d.Int()
	case "componentType":
		e.ComponentType = gltf.ComponentType(d.Enum(ComponentCodes[:], "5120, 5121, 5122, 5123, 5125 or 5126"))
	}
}

func (d *Decoder) accessorType() gltf.AccessorType {
	text := d.Text()
	t := slices.Index(TypeNames[:], Unquote(text))
	if t < 0 {
		d.Expected(text, "SCALAR, VEC2, VEC3, VEC4, MAT2, MAT3 or MAT4")
	}
	return gltf.AccessorType(max(t, 0))
}

func (d *Decoder) sparse() *Sparse {
	unseen := Elements{View: mesh.None, ComponentType: noComponentType, Type: gltf.AccessorScalar, packed: true}
	s := &Sparse{unseen, unseen}
	d.Object(func(key string) {
		switch key {
		case "count":
			s.Indices.Count = d.Int()
			s.Values.Count = s.Indices.Count
		case "indices":
			d.Object(func(key string) { d.storage(&s.Indices, key) })
		case "values":
			d.Object(func(key string) { d.storage(&s.Values, key) })
		}
	})
	if s.Indices.Count == 0 {
		return nil
	}
	return s
}

func (doc *Document) checkAccessor(a *Accessor) error {
	if a.View != mesh.None {
		if err := doc.checkFit(&a.Elements); err != nil {
			return err
		}
	}
	s := a.Sparse
	switch {
	case s == nil:
		return nil
	case s.Indices.View == mesh.None || s.Values.View == mesh.None:
		return errors.New("it is sparse, but lacks a buffer view for its indices or its values")
	case s.Indices.ComponentType == gltf.ComponentFloat || s.Indices.ComponentType == noComponentType:
		return errors.New("the componentType of its sparse indices is not an integer type")
	}
	if err := doc.checkFit(&s.Indices); err != nil {
		return fmt.Errorf("sparse indices: %w", err)
	}
	if err := doc.checkFit(&s.Values); err != nil {
		return fmt.Errorf("sparse values: %w", err)
	}
	return nil
}

func (doc *Document) checkFit(e *Elements) error {
	const maxStride = 1 << 16 // glTF allows 252; this only keeps the arithmetic exact
	if stride := doc.stride(e); stride < e.size() || stride > maxStride {
		return fmt.Errorf("its elements have %d bytes, but the byteStride of buffer view %d is %d", e.size(), e.View, stride)
	}
	if end, length := e.Offset+doc.Extent(e), doc.Views[e.View].ByteLength; end > length {
		return fmt.Errorf("its count of %d runs past the end of buffer view %d: it needs %d bytes, and the view has %d", e.Count, e.View, end, length)
	}
	return nil
}
