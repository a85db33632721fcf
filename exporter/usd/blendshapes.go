package usd

import (
	"math"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

func (g *geometry) writeBlendShapes() {
	targets := g.span.Vertices.Targets
	if len(targets) == 0 {
		return
	}
	names := make([]primName, len(targets))
	for i := range targets {
		names[i] = newName(g.children, g.rig.Model.Meshes[g.span.Mesh].Morphs[i].Name, "shape")
	}
	g.array("rel skel:blendShapeTargets", len(names), 2, func(dst []byte, i int) []byte {
		return append(dst, "<"+names[i].id+">"...)
	})
	pickedAt := map[uint32][]uint32{}
	for at, vertex := range g.picks {
		pickedAt[vertex] = append(pickedAt[vertex], uint32(at))
	}
	for i, target := range targets {
		if !g.hasNormals() {
			target.Normals = mesh.Deltas{}
		}
		shape := newBlendShape(target.Positions, target.Normals)
		if g.picks != nil {
			shape = shape.picked(pickedAt)
		}
		g.open("def BlendShape", names[i], "")
		shape.write(&g.layer)
		g.close()
	}
}

// blendShape is a morph target with one list of vertices for positions and normals.
type blendShape struct {
	indices          []uint32    // nil for all the vertices
	offsets, normals []mesh.Vec3 // normals may be empty
}

// newBlendShape lists only the vertices that move, in time that does not depend on the others.
func newBlendShape(positions, normals mesh.Deltas) blendShape {
	hasNormals := len(normals.Values) > 0
	aligned := !hasNormals || len(normals.Values) == len(positions.Values) && slices.Equal(positions.Indices, normals.Indices)
	if aligned && !slices.Contains(positions.Values, mesh.Vec3{}) {
		return blendShape{positions.Indices, positions.Values, normals.Values}
	}
	most := max(len(positions.Values), len(normals.Values))
	b := blendShape{make([]uint32, 0, most), make([]mesh.Vec3, 0, most), make([]mesh.Vec3, 0, len(normals.Values))}
	for p, n := (deltaReader{Deltas: positions}), (deltaReader{Deltas: normals}); min(p.vertex(), n.vertex()) != pastTheEnd; {
		vertex := min(p.vertex(), n.vertex())
		offset, normal := p.take(vertex), n.take(vertex)
		if offset == (mesh.Vec3{}) && normal == (mesh.Vec3{}) {
			continue
		}
		b.indices, b.offsets = append(b.indices, vertex), append(b.offsets, offset)
		if hasNormals {
			b.normals = append(b.normals, normal)
		}
	}
	return b
}

// picked returns the shape for a prim that has each vertex at the places given.
func (b blendShape) picked(places map[uint32][]uint32) blendShape {
	indices, sources := []uint32{}, []uint32{}
	for i := range b.offsets {
		vertex := uint32(i)
		if b.indices != nil {
			vertex = b.indices[i]
		}
		for _, place := range places[vertex] {
			indices, sources = append(indices, place), append(sources, uint32(i))
		}
	}
	return blendShape{indices, gather(b.offsets, sources), gather(b.normals, sources)}
}

func (b blendShape) write(l *layer) {
	if len(b.offsets) == 0 { // an empty list would mean all the vertices
		b = blendShape{indices: []uint32{0}, offsets: []mesh.Vec3{{}}}
	}
	l.vectors("uniform vector3f[] offsets", b.offsets)
	if len(b.normals) > 0 {
		l.vectors("uniform vector3f[] normalOffsets", b.normals)
	}
	if b.indices != nil {
		l.integers("uniform int[] pointIndices", b.indices)
	}
}

// deltaReader steps through sparse or dense deltas.
type deltaReader struct {
	mesh.Deltas
	next int
}

const pastTheEnd = math.MaxUint32

// vertex returns the vertex of the next delta.
func (r *deltaReader) vertex() uint32 {
	switch {
	case r.next == len(r.Values):
		return pastTheEnd
	case r.Indices == nil:
		return uint32(r.next)
	}
	return r.Indices[r.next]
}

// take returns the next delta if it is the vertex's, and otherwise zero.
func (r *deltaReader) take(vertex uint32) mesh.Vec3 {
	if r.vertex() != vertex {
		return mesh.Vec3{}
	}
	r.next++
	return r.Values[r.next-1]
}
