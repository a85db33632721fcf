package gltfdoc

import (
	"slices"
	"unsafe"

	"github.com/meshexport/meshexport/mesh"
)

// Snapshot records a model as it was imported. Comparing it with the model at export finds every
// edit, in place or not.
type Snapshot struct {
	Outline
	Nodes     []mesh.Node
	Scene     []int
	Materials []mesh.Material
	Images    []mesh.Image
}

// Outline is a copy of the parts of a model that hold long slices, with a digest in place of each.
type Outline struct {
	Meshes []MeshOutline
	Skins  []SkinOutline
	Clips  []ClipOutline
}

// MeshOutline outlines a mesh.
type MeshOutline struct {
	Name       string
	MorphNames []string
	Weights    []float32
	Primitives []PrimitiveOutline
}

// PrimitiveOutline outlines a primitive.
type PrimitiveOutline struct {
	*VerticesOutline
	Mode     mesh.Mode
	Indices  Digest
	Material int
}

// VerticesOutline outlines a set of vertices.
type VerticesOutline struct {
	Count int
	Attributes
	UVs     []Digest
	Targets [][3]Digest // positions, normals and tangents
}

// Attributes holds the digests of the attributes that a vertex has one of.
type Attributes struct {
	Positions, Normals, Tangents, Colors, Influences Digest
}

// SkinOutline outlines a skin.
type SkinOutline struct {
	Name         string
	Joints       []int
	InverseBinds Digest
}

// ClipOutline outlines a clip.
type ClipOutline struct {
	Name     string
	Channels []ChannelOutline

	// Identity is the address of the clip's channels, which follows it when clips are reordered.
	Identity *mesh.Channel
}

// ChannelOutline outlines a channel.
type ChannelOutline struct {
	Node          int
	Property      mesh.Property
	Interpolation mesh.Interpolation
	Times, Values Digest
}

// Snapshot records a model, which need not be valid.
func (doc *Document) Snapshot(m *mesh.Model) *Snapshot {
	o := &Snapshot{doc.Outline(m), slices.Clone(m.Nodes), slices.Clone(m.Scene), slices.Clone(m.Materials), slices.Clone(m.Images)}
	for i := range o.Nodes {
		n := &o.Nodes[i]
		n.Matrix, n.Weights, n.Copies = clonePointer(n.Matrix), slices.Clone(n.Weights), slices.Clone(n.Copies)
	}
	for i := range o.Materials {
		for _, texture := range o.Materials[i].Maps() {
			if *texture = clonePointer(*texture); *texture != nil {
				(*texture).Transform = clonePointer((*texture).Transform)
			}
		}
	}
	return o
}

// Outline outlines a model, which need not be valid.
func (doc *Document) Outline(m *mesh.Model) Outline {
	mem := doc.memory()
	o := Outline{make([]MeshOutline, len(m.Meshes)), make([]SkinOutline, len(m.Skins)), make([]ClipOutline, len(m.Clips))}
	seen := make(map[*mesh.Vertices]*VerticesOutline, len(m.Meshes))
	seen[nil] = &VerticesOutline{}
	for i := range m.Meshes {
		o.Meshes[i] = outlineMesh(mem, &m.Meshes[i], seen)
	}
	for i, skin := range m.Skins {
		o.Skins[i] = SkinOutline{skin.Name, slices.Clone(skin.Joints), digest(mem, skin.InverseBinds)}
	}
	for i := range m.Clips {
		o.Clips[i] = outlineClip(mem, &m.Clips[i])
	}
	return o
}

func outlineClip(mem memory, clip *mesh.Clip) ClipOutline {
	o := ClipOutline{clip.Name, make([]ChannelOutline, len(clip.Channels)), unsafe.SliceData(clip.Channels)}
	var times []float32
	var timesDigest Digest
	for i := range clip.Channels {
		c := &clip.Channels[i]
		if address(c.Times) != address(times) || len(c.Times) != len(times) { // neighbours mostly share them
			times, timesDigest = c.Times, digest(mem, c.Times)
		}
		o.Channels[i] = ChannelOutline{c.Node, c.Property, c.Interpolation, timesDigest, digest(mem, c.Values)}
	}
	return o
}

func outlineMesh(mem memory, m *mesh.Mesh, seen map[*mesh.Vertices]*VerticesOutline) MeshOutline {
	o := MeshOutline{Name: m.Name, Primitives: make([]PrimitiveOutline, len(m.Primitives))}
	for _, morph := range m.Morphs {
		o.MorphNames, o.Weights = append(o.MorphNames, morph.Name), append(o.Weights, morph.Weight)
	}
	for i, p := range m.Primitives {
		vertices, isSeen := seen[p.Vertices]
		if !isSeen {
			vertices = outlineVertices(mem, p.Vertices)
			seen[p.Vertices] = vertices
		}
		indices := digest(mem, p.Indices)
		if p.Indices != nil {
			indices |= 1 // an empty list draws nothing, but no list draws everything
		}
		o.Primitives[i] = PrimitiveOutline{vertices, p.Mode, indices, p.Material}
	}
	return o
}

func outlineVertices(mem memory, v *mesh.Vertices) *VerticesOutline {
	o := &VerticesOutline{Count: len(v.Positions), UVs: make([]Digest, len(v.UVs)), Targets: make([][3]Digest, len(v.Targets))}
	o.Attributes = Attributes{
		digest(mem, v.Positions), digest(mem, v.Normals), digest(mem, v.Tangents), digest(mem, v.Colors),
		digestPair(mem, v.Joints, v.Weights),
	}
	for set, uvs := range v.UVs {
		o.UVs[set] = digest(mem, uvs)
	}
	for i := range v.Targets {
		t := &v.Targets[i]
		for a, deltas := range [...]*mesh.Deltas{&t.Positions, &t.Normals, &t.Tangents} {
			o.Targets[i][a] = digestPair(mem, deltas.Indices, deltas.Values)
		}
	}
	return o
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
