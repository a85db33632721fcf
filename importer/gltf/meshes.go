package gltf

import (
	"fmt"
	"slices"

	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// meshJSON is a mesh, decoded but for its primitives' data.
type meshJSON struct {
	name       string
	morphs     []mesh.Morph
	primitives []primitive
}

// primitive is a primitive's JSON, decoded but for its accessors.
type primitive struct {
	attributes attributes
	targets    []attributes
	indices    int    // an accessor, or mesh.None
	material   string // as written
	mode       mesh.Mode
	draco      *dracoPrimitive // or nil
}

func (r *reader) readMeshes() {
	meshes := gltfdoc.DecodeInParallel(&r.Decoder, gltfdoc.Meshes, decodeMesh)
	if r.decodeDraco(meshes); r.Failed() || len(meshes) == 0 {
		return
	}
	r.model.Meshes = make([]mesh.Mesh, len(meshes))
	shared := sharedVertices{uses: positionUses(meshes, len(r.Accessors)), byKey: map[string]*mesh.Vertices{}}
	for i, json := range meshes {
		primitives := make([]mesh.Primitive, len(json.primitives))
		for k := range primitives {
			if primitives[k] = r.primitive(&json.primitives[k], shared); r.Failed() {
				r.Locate(fmt.Sprintf("meshes[%d].primitives[%d]", i, k))
				return
			}
		}
		r.model.Meshes[i], meshes[i] = mesh.Mesh{Name: json.name, Morphs: json.morphs, Primitives: primitives}, meshJSON{}
	}
}

func decodeMesh(d *decoder, _ int) (m meshJSON) {
	var weights []float32
	var names, primitiveNames gjson.Result
	d.Object(func(key string) {
		switch key {
		case "name":
			m.name = label(d.Text())
		case "weights":
			weights = decodeFloats(d, nil)
		case "extras":
			names = d.Value().Get("targetNames")
		case "primitives":
			m.primitives = nil
			d.Array(func() { m.primitives = append(m.primitives, decodePrimitive(d, &primitiveNames)) })
		}
	})
	morphs := 0
	for _, p := range m.primitives {
		morphs = max(morphs, len(p.targets))
	}
	if morphs == 0 {
		return m
	}
	if !names.IsArray() {
		names = primitiveNames // where older VRM writers put them
	}
	m.morphs = make([]mesh.Morph, morphs)
	for i, weight := range weights[:min(len(weights), morphs)] {
		m.morphs[i].Weight = weight
	}
	for i, name := range names.Array() {
		if i < morphs {
			m.morphs[i].Name = label(name.Raw)
		}
	}
	return m
}

func decodePrimitive(d *decoder, targetNames *gjson.Result) primitive {
	p := primitive{indices: mesh.None}
	d.Object(func(key string) {
		switch key {
		case "attributes":
			p.attributes = decodeAccessors(d, gltf.POSITION)
		case "targets":
			p.targets = nil
			d.Array(func() { p.targets = append(p.targets, decodeAccessors(d, "")) })
		case "indices":
			p.indices = d.Index(gltfdoc.Accessors)
		case "material":
			p.material = d.Text()
		case "mode":
			p.mode = mesh.Mode(d.Enum(gltfdoc.Modes, "a mode from 0 to 6"))
		case "extras":
			if !targetNames.IsArray() {
				*targetNames = d.Value().Get("targetNames")
			}
		case "extensions":
			d.Extension(func(string) { p.draco = decodeDracoPrimitive(d) }, gltfdoc.Draco)
		}
	})
	return p
}

func decodeAccessors(d *decoder, required string) attributes {
	return decodeAttributes(d, func(name string) int {
		if name != required && d.Absent() {
			return mesh.None
		}
		return d.Index(gltfdoc.Accessors)
	})
}

func (r *reader) primitive(p *primitive, shared sharedVertices) mesh.Primitive {
	out := mesh.Primitive{Mode: p.mode, Material: r.optional(p.material, gltfdoc.Materials)}
	positions, ok := p.attributes.get(gltf.POSITION)
	if !ok {
		return out
	}
	out.Vertices = shared.read(r, p, positions)
	switch {
	case p.draco != nil && len(p.draco.stream.Indices) > 0:
		out.Mode, out.Indices = mesh.Triangles, slices.Clip(p.draco.stream.Indices)
		r.Check(r.file.Reserve(len(out.Indices), 4))
	case p.indices != mesh.None:
		r.Check(source.CheckCount("indices", r.Accessors[p.indices].Count, source.MaxIndices))
		if out.Indices = numbers[uint32](r, p.indices, 1); out.Indices == nil {
			out.Indices = []uint32{} // which, unlike nil, draws nothing
		}
	}
	return out
}
