package gltf

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qmuntal/gltf"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// kind says how an accessor's numbers are grouped and used.
type kind struct {
	shape   gltf.AccessorType
	target  target
	bounded bool // glTF wants its min and max
}

var (
	positionKind = kind{gltf.AccessorVec3, vertexTarget, true}
	vertexKind2  = kind{gltf.AccessorVec2, vertexTarget, false}
	vertexKind3  = kind{gltf.AccessorVec3, vertexTarget, false}
	vertexKind4  = kind{gltf.AccessorVec4, vertexTarget, false}
	indexKind    = kind{gltf.AccessorScalar, indexTarget, false}
	timeKind     = kind{gltf.AccessorScalar, noTarget, true}
	scalarKind   = kind{gltf.AccessorScalar, noTarget, false}
	vectorKind   = kind{gltf.AccessorVec3, noTarget, false}
	rotationKind = kind{gltf.AccessorVec4, noTarget, false}
	matrixKind   = kind{gltf.AccessorMat4, noTarget, false}
)

func (k kind) width() int { return gltfdoc.TypeWidths[k.shape] }

// accessorKey tells apart the accessors that an export appends.
type accessorKey struct {
	kind
	component      gltf.ComponentType
	count          int
	values, sparse gltfdoc.Digest
}

// json returns the members that every accessor has.
func (k accessorKey) json() object {
	return append(make(object, 0, 6),
		member{Key: "componentType", Text: strconv.Itoa(gltfdoc.ComponentCodes[k.component])},
		member{Key: "count", Text: strconv.Itoa(k.count)},
		member{Key: "type", Text: `"` + gltfdoc.TypeNames[k.shape] + `"`})
}

// addAccessor appends an accessor, and returns its index as JSON.
func (e *editor) addAccessor(key accessorKey, json object) string {
	index := strconv.Itoa(e.add(gltfdoc.Accessors, json.String()))
	e.accessors[key] = index
	return index
}

func componentType[T gltfdoc.Number]() gltf.ComponentType {
	switch any(T(0)).(type) {
	case uint16:
		return gltf.ComponentUshort
	case uint32:
		return gltf.ComponentUint
	}
	return gltf.ComponentFloat
}

// accessor returns the index, as JSON, of an accessor that holds numbers. That is old, the one
// that they were read from, if its memory holds them now.
func accessor[T gltfdoc.Number](e *editor, k kind, numbers []T, old string) string {
	if holds(e, old, k, numbers) {
		return old
	}
	key := accessorKey{k, componentType[T](), len(numbers) / k.width(), gltfdoc.DigestOf(numbers), 0}
	if index, ok := e.accessors[key]; ok {
		return index
	}
	json := append(key.json(), member{Key: "bufferView", Text: e.addView(gltfdoc.Cast[byte](numbers), k.target)})
	if k.bounded {
		least, greatest := bounds(numbers, k.width())
		setBounds(&json, least, greatest)
	}
	return e.addAccessor(key, json)
}

func holds[T gltfdoc.Number](e *editor, accessor string, k kind, numbers []T) bool {
	i, ok := e.doc.Lookup(accessor, gltfdoc.Accessors)
	if !ok {
		return false
	}
	a := &e.doc.Accessors[i]
	return a.Type == k.shape && a.ComponentType == componentType[T]() && a.Sparse == nil && bytes.Equal(e.doc.Lent(i), gltfdoc.Cast[byte](numbers))
}

// indexAccessor writes short indices where the vertices allow.
func (e *editor) indexAccessor(indices []uint32, vertices int, old string) string {
	if vertices > math.MaxUint16 || holds(e, old, indexKind, indices) {
		return accessor(e, indexKind, indices, old)
	}
	return accessor(e, indexKind, gltfdoc.Convert[uint16](indices, nil), "")
}

// sparseAccessor holds zeros but for the values at the indices, of which there may be none.
func (e *editor) sparseAccessor(k kind, count int, indices []uint32, values []float32) string {
	key := accessorKey{k, gltf.ComponentFloat, count, gltfdoc.DigestOf(values), gltfdoc.DigestOf(indices)}
	if index, ok := e.accessors[key]; ok {
		return index
	}
	json := key.json()
	if len(indices) > 0 {
		json.Set("sparse", fmt.Sprintf(`{"count":%d,"indices":{"bufferView":%s,"componentType":%d},"values":{"bufferView":%s}}`, len(indices),
			e.addView(gltfdoc.Cast[byte](indices), noTarget), gltfdoc.ComponentCodes[gltf.ComponentUint], e.addView(gltfdoc.Cast[byte](values), noTarget)))
	}
	if k.bounded {
		if len(indices) < count {
			values = slices.Concat(values, make([]float32, k.width()))
		}
		least, greatest := bounds(values, k.width())
		setBounds(&json, least, greatest)
	}
	return e.addAccessor(key, json)
}

func (e *editor) deltaAccessor(k kind, count int, d mesh.Deltas, old string) string {
	values := mesh.Floats(d.Values)
	if !k.bounded { // validation has seen to positions
		values = mended(values, finite)
	}
	if d.Indices == nil && len(values) > 0 {
		return accessor(e, k, values, old)
	}
	return e.sparseAccessor(k, count, d.Indices, values)
}
