package gltf

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qmuntal/gltf"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// primitiveEditor edits the JSON of one primitive that has vertices.
type primitiveEditor struct {
	*editor
	*mesh.Primitive
	meshIndex        int
	was, now         gltfdoc.PrimitiveOutline
	json, attributes object
}

// shareVertices starts a new primitive from the vertices of one of the source's.
func (p *primitiveEditor) shareVertices(owner gltfdoc.PrimitiveOutline, json object) {
	if !isDraco(json) {
		p.was.VerticesOutline = owner.VerticesOutline
		p.json.Set("attributes", json.Get("attributes"))
		p.json.Set("targets", json.Get("targets"))
	}
}

func isDraco(primitive object) bool {
	return gltfdoc.ParseObject(primitive.Get("extensions")).Get(gltfdoc.Draco) != ""
}

func (p *primitiveEditor) write(morphs int) string {
	p.attributes = gltfdoc.ParseObject(p.json.Get("attributes"))
	if p.was.Count != p.now.Count || isDraco(p.json) && !sameGeometry(p.was, p.now) {
		p.forgetData()
	}
	p.writeAttributes()
	p.writeUVs()
	p.writeInfluences()
	p.json.Set("attributes", p.attributes.String())
	if p.was.Indices != p.now.Indices {
		p.json.Set("indices", p.indices())
	}
	setIf(&p.json, p.was.Mode != p.now.Mode, "mode", strconv.Itoa(gltfdoc.Modes[p.Mode]))
	setIf(&p.json, p.was.Material != p.now.Material, "material", indexText(p.Material))
	p.writeTargets(morphs)
	return p.json.String()
}

// forgetData starts the primitive's data afresh, when none of the source's can be kept.
func (p *primitiveEditor) forgetData() {
	for _, attribute := range p.attributes {
		if strings.HasPrefix(attribute.Key, "_") || strings.HasPrefix(attribute.Key, "COLOR_") && attribute.Key != gltf.COLOR_0 {
			p.warn("mesh %d: the attribute %.40q is left out, since its vertices were replaced", p.meshIndex, attribute.Key)
		}
	}
	for _, path := range []string{"indices", "mode", "targets", "extensions." + gltfdoc.Draco} {
		p.json.Set(path, "")
	}
	material := p.was.Material
	p.attributes, p.was = nil, blankPrimitive()
	p.was.Material = material
}

func (p *primitiveEditor) indices() string {
	indices := p.Indices
	switch {
	case indices == nil:
		return ""
	case len(indices) == 0: // glTF has no empty list, but nothing is drawn between a vertex and itself
		indices = make([]uint32, 6)
	}
	return p.indexAccessor(indices, p.now.Count, p.json.Get("indices"))
}

func (p *primitiveEditor) set(name string, k kind, numbers []float32) {
	if len(numbers) == 0 {
		p.attributes.Set(name, "")
		return
	}
	p.attributes.Set(name, accessor(p.editor, k, numbers, p.attributes.Get(name)))
}

func (p *primitiveEditor) writeAttributes() {
	v := p.Vertices
	if p.was.Positions != p.now.Positions {
		p.set(gltf.POSITION, positionKind, mesh.Floats(v.Positions))
	}
	if p.was.Normals != p.now.Normals {
		p.set(gltf.NORMAL, vertexKind3, mesh.Floats(mended(v.Normals, unitNormal)))
	}
	if p.was.Tangents != p.now.Tangents {
		p.set(gltf.TANGENT, vertexKind4, mesh.Floats(mended(v.Tangents, unitTangent)))
	}
	if p.was.Colors != p.now.Colors {
		p.set(gltf.COLOR_0, vertexKind4, mended(mesh.Floats(v.Colors), unitRange))
	}
}

// writeUVs puts zeros in any set that glTF needs: one before the last, or one that a texture uses.
func (p *primitiveEditor) writeUVs() {
	const mostSets = 32 // more than any viewer reads
	needed := 0
	for set, digest := range p.now.UVs {
		if digest != 0 {
			needed = set + 1
		}
	}
	if p.Material != mesh.None {
		for _, field := range p.model.Materials[p.Material].Maps() {
			if t := *field; t != nil && p.images[t.Image] != mesh.None {
				needed = max(needed, min(t.UVSet, mostSets)+1)
			}
		}
	}
	for set := range max(needed, len(p.was.UVs)) {
		name, now := "TEXCOORD_"+strconv.Itoa(set), at(p.now.UVs, set, 0)
		switch {
		case now == 0 && set < needed:
			p.attributes.Set(name, accessor(p.editor, vertexKind2, make([]float32, 2*p.now.Count), ""))
		case now != at(p.was.UVs, set, 0):
			p.set(name, vertexKind2, mended(mesh.Floats(at(p.Vertices.UVs, set, nil)), finite))
		}
	}
}

func (p *primitiveEditor) writeInfluences() {
	if p.was.Influences == p.now.Influences {
		return
	}
	p.attributes = slices.DeleteFunc(p.attributes, func(a member) bool {
		return strings.HasPrefix(a.Key, "JOINTS_") || strings.HasPrefix(a.Key, "WEIGHTS_")
	})
	if p.Vertices.Influences == 0 {
		return
	}
	joints, weights := influenceSets(p.Vertices)
	for set := range joints {
		p.attributes.Set("JOINTS_"+strconv.Itoa(set), accessor(p.editor, vertexKind4, joints[set], ""))
		p.set("WEIGHTS_"+strconv.Itoa(set), vertexKind4, weights[set])
	}
}

// writeTargets gives the primitive a target for each of the mesh's morphs, as glTF asks.
func (p *primitiveEditor) writeTargets(morphs int) {
	sources := gltfdoc.ParseArray(p.json.Get("targets"))
	texts := make([]string, morphs)
	for i := range texts {
		json, target := gltfdoc.ParseObject(at(sources, i, "")), at(p.Vertices.Targets, i, mesh.Target{})
		was, now := at(p.was.Targets, i, [3]gltfdoc.Digest{}), at(p.now.Targets, i, [3]gltfdoc.Digest{})
		for a, attribute := range [...]struct {
			name   string
			kind   kind
			deltas mesh.Deltas
		}{
			{gltf.POSITION, positionKind, target.Positions},
			{gltf.NORMAL, vertexKind3, target.Normals},
			{gltf.TANGENT, vertexKind3, target.Tangents},
		} {
			switch {
			case p.attributes.Get(attribute.name) == "", now[a] == 0 && was[a] != 0:
				json.Set(attribute.name, "")
			case now[a] != was[a]:
				json.Set(attribute.name, p.deltaAccessor(attribute.kind, p.now.Count, attribute.deltas, json.Get(attribute.name)))
			}
		}
		if len(json) == 0 {
			json.Set(gltf.POSITION, p.sparseAccessor(positionKind, p.now.Count, nil, nil))
		}
		texts[i] = json.String()
	}
	p.json.Set("targets", gltfdoc.Array(texts))
}
