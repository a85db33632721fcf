package plan

import (
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

// A mesh has its own kernel if it has enough vertices to be worth a launch, and enough of the
// model's that there are never many launches.
const (
	ownKernelVertices = 2048
	maxOwnKernels     = 16
)

// Run is a range of the output's vertices.
type Run struct{ First, Count int }

// Group is the work of one deform kernel.
type Group struct {
	Meshes []int // of the model, in increasing order
	Runs   []Run // in increasing order, with a gap between each two
}

// Vertices returns how many vertices the group writes for each instance.
func (g *Group) Vertices() int {
	total := 0
	for _, run := range g.Runs {
		total += run.Count
	}
	return total
}

// Groups gives each large mesh of the rig a group, and all the small ones one between them.
func Groups(rig *mesh.Rig) []Group {
	size := func(s *mesh.Span) int { return len(s.Vertices.Positions) * s.Copies }
	vertices := map[int]int{}
	for i := range rig.Spans {
		vertices[rig.Spans[i].Mesh] += size(&rig.Spans[i])
	}
	var groups []Group
	index := map[int]int{}
	for i := range rig.Spans {
		span := &rig.Spans[i]
		if size(span) == 0 {
			continue
		}
		key := span.Mesh
		if vertices[key] < max(ownKernelVertices, rig.VertexCount/maxOwnKernels) {
			key = mesh.None
		}
		if _, ok := index[key]; !ok {
			index[key] = len(groups)
			groups = append(groups, Group{})
		}
		g := &groups[index[key]]
		g.Meshes = append(g.Meshes, span.Mesh)
		if last := len(g.Runs) - 1; last >= 0 && g.Runs[last].First+g.Runs[last].Count == span.FirstVertex {
			g.Runs[last].Count += size(span)
		} else {
			g.Runs = append(g.Runs, Run{span.FirstVertex, size(span)})
		}
	}
	for i := range groups {
		groups[i].Meshes = distinct(groups[i].Meshes)
	}
	return groups
}

// distinct sorts the list in place and drops its repeats.
func distinct[T int | int32](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}
