package gltf

import (
	"slices"
	"strconv"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

func (e *editor) writeMeshes() {
	for i := range e.model.Meshes {
		was, now := at(e.was.Meshes, i, gltfdoc.MeshOutline{}), e.now.Meshes[i]
		sameShape := i < len(e.was.Meshes) && len(was.Weights) == len(now.Weights) && slices.EqualFunc(was.Primitives, now.Primitives, samePrimitive)
		sameWeights, sameNames := slices.Equal(was.Weights, now.Weights), slices.Equal(was.MorphNames, now.MorphNames)
		if sameShape && sameWeights && sameNames && was.Name == now.Name {
			continue
		}
		if slices.ContainsFunc(e.model.Meshes[i].Morphs, func(m mesh.Morph) bool { return m.Driver != nil || m.JointShifts != nil }) {
			e.warn("mesh %d: its pose correctives and shapes become plain morph targets, which follow no rotation and move no joint", i)
		}
		json := e.get(gltfdoc.Meshes, i)
		setIf(&json, was.Name != now.Name, "name", nameText(now.Name))
		if !sameShape {
			json.Set("primitives", e.primitives(i, was, gltfdoc.ParseArray(json.Get("primitives"))))
		}
		setIf(&json, !sameWeights, "weights", floatsText(now.Weights))
		if !slices.ContainsFunc(now.MorphNames, func(name string) bool { return name != "" }) {
			now.MorphNames = nil
		}
		setIf(&json, !sameNames, "extras.targetNames", namesText(now.MorphNames))
		e.put(gltfdoc.Meshes, i, json.String())
	}
}

func samePrimitive(a, b gltfdoc.PrimitiveOutline) bool {
	return sameGeometry(a, b) && a.Material == b.Material && slices.Equal(a.Targets, b.Targets)
}

// sameGeometry compares what a Draco stream holds.
func sameGeometry(a, b gltfdoc.PrimitiveOutline) bool {
	return a.Attributes == b.Attributes && slices.Equal(a.UVs, b.UVs) && a.Indices == b.Indices && a.Mode == b.Mode
}

// blankPrimitive outlines a primitive whose JSON is an empty object.
func blankPrimitive() gltfdoc.PrimitiveOutline {
	return gltfdoc.PrimitiveOutline{VerticesOutline: &gltfdoc.VerticesOutline{}, Material: mesh.None}
}

func (e *editor) primitives(index int, was gltfdoc.MeshOutline, sources []string) string {
	m, now := &e.model.Meshes[index], e.now.Meshes[index]
	type identity struct{ positions, indices gltfdoc.Digest }
	origins, owners := map[identity]int{}, map[gltfdoc.Digest]int{}
	for i, p := range slices.Backward(was.Primitives) {
		origins[identity{p.Positions, p.Indices}], owners[p.Positions] = i, i
	}
	texts := make([]string, len(m.Primitives))
	for i := range m.Primitives {
		p := primitiveEditor{editor: e, Primitive: &m.Primitives[i], meshIndex: index, was: blankPrimitive(), now: now.Primitives[i]}
		// A primitive is known by its data, or else by its place if none has come or gone.
		origin, found := origins[identity{p.now.Positions, p.now.Indices}]
		if len(was.Primitives) == len(m.Primitives) && (!found || sameGeometry(was.Primitives[i], p.now)) {
			origin, found = i, true
		}
		if found {
			p.was, p.json = was.Primitives[origin], gltfdoc.ParseObject(sources[origin])
		} else if owner, ok := owners[p.now.Positions]; ok {
			p.shareVertices(was.Primitives[owner], gltfdoc.ParseObject(sources[owner]))
		}
		switch {
		case found && len(was.Weights) == len(now.Weights) && samePrimitive(p.was, p.now):
			texts[i] = sources[origin]
		case p.now.Count == 0:
			texts[i] = e.emptyPrimitive(len(m.Morphs))
		default:
			texts[i] = p.write(len(m.Morphs))
		}
	}
	if len(texts) == 0 {
		texts = []string{e.emptyPrimitive(len(m.Morphs))}
	}
	return gltfdoc.Array(texts)
}

// emptyPrimitive draws nothing, and stands where glTF insists on a primitive with an attribute.
func (e *editor) emptyPrimitive(morphs int) string {
	attributes := `{"_EMPTY":` + e.sparseAccessor(vertexKind3, 1, nil, nil) + `}`
	json := object{{Key: "attributes", Text: attributes}, {Key: "mode", Text: strconv.Itoa(gltfdoc.Modes[mesh.Points])}}
	json.Set("targets", gltfdoc.Array(slices.Repeat([]string{attributes}, morphs)))
	return json.String()
}
