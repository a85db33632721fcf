package mesh

import (
	"errors"
	"fmt"
	"slices"
)

// Subset returns a model that poses only some vertices, as points, at only their share of the
// cost. They are indices into the output of m's rig, and come out in the order given. They may
// repeat, and come in any order within a node, but the nodes must keep theirs.
func (m *Model) Subset(vertices []int) (*Model, error) {
	r, err := NewRig(m)
	if err != nil {
		return nil, err
	}
	if len(vertices) == 0 {
		return nil, errors.New("the subset has no vertices")
	}
	for _, vertex := range vertices {
		if vertex < 0 || vertex >= r.VertexCount {
			return nil, fmt.Errorf("there is no vertex %d: the model has %d", vertex, r.VertexCount)
		}
	}
	subset := *m
	subset.Nodes, subset.Meshes, subset.Source = slices.Clone(m.Nodes), nil, nil
	for n := range subset.Nodes {
		subset.Nodes[n].dropMesh()
	}
	normals := map[*Span][]Vec3{}
	for last := None; len(vertices) > 0; {
		span := r.SpanAt(vertices[0])
		if span.Copies > 1 {
			return nil, fmt.Errorf("vertex %d belongs to node %d, whose mesh is instanced, so it cannot be chosen alone", vertices[0], span.Node)
		}
		if span.Node < last {
			return nil, fmt.Errorf("vertex %d belongs to node %d, so it must come before those of node %d", vertices[0], span.Node, last)
		}
		source := &m.Meshes[span.Mesh]
		if span.Node != last {
			last = span.Node
			subset.Nodes[last] = m.Nodes[last]
			subset.Nodes[last].Mesh = len(subset.Meshes)
			subset.Meshes = append(subset.Meshes, Mesh{Name: source.Name, Morphs: source.Morphs})
		}
		var run []int
		for ; len(vertices) > 0 && r.SpanAt(vertices[0]) == span; vertices = vertices[1:] {
			run = append(run, vertices[0]-span.FirstVertex)
		}
		if normals[span] == nil {
			normals[span] = r.Normals(span)
		}
		mesh := &subset.Meshes[len(subset.Meshes)-1]
		mesh.Primitives = append(mesh.Primitives, Primitive{
			Vertices: span.Vertices.pick(run, normals[span]),
			Mode:     Points, Material: source.Primitives[span.Primitives[0]].Material,
		})
	}
	if err := m.checkShiftsKept(&subset); err != nil {
		return nil, err
	}
	return &subset, nil
}

// pick takes its normals from the whole surface, since the chosen vertices have no triangles.
func (v *Vertices) pick(chosen []int, normals []Vec3) *Vertices {
	picked := &Vertices{
		Positions: pick(v.Positions, chosen, 1), Normals: pick(normals, chosen, 1),
		Tangents: pick(v.Tangents, chosen, 1), Colors: pick(v.Colors, chosen, 1),
		Influences: v.Influences, Joints: pick(v.Joints, chosen, v.Influences), Weights: pick(v.Weights, chosen, v.Influences),
	}
	for _, uvs := range v.UVs {
		picked.UVs = append(picked.UVs, pick(uvs, chosen, 1))
	}
	for _, t := range v.Targets {
		target := Target{Positions: t.Positions.pick(chosen), Tangents: t.Tangents.pick(chosen)}
		if len(v.Normals) > 0 {
			target.Normals = t.Normals.pick(chosen)
		}
		picked.Targets = append(picked.Targets, target)
	}
	return picked
}

func (d Deltas) pick(chosen []int) (picked Deltas) {
	if d.Indices == nil {
		return Deltas{Values: pick(d.Values, chosen, 1)}
	}
	for i, vertex := range chosen {
		if at, moved := slices.BinarySearch(d.Indices, uint32(vertex)); moved {
			picked.Indices, picked.Values = append(picked.Indices, uint32(i)), append(picked.Values, d.Values[at])
		}
	}
	return picked
}

// pick gathers rows of the given width. An absent attribute stays absent.
func pick[T any](rows []T, chosen []int, width int) []T {
	if len(rows) == 0 {
		return nil
	}
	picked := make([]T, 0, len(chosen)*width)
	for _, row := range chosen {
		picked = append(picked, rows[row*width:][:width]...)
	}
	return picked
}
