// Package plan decides, as plain data, how the kernels divide their work: which meshes share a
// kernel, which vertices share a block, a warp and a thread, and in what order joints are composed.
// It knows nothing of PTX.
package plan

import (
	"slices"
	"sort"

	"github.com/meshexport/meshexport/mesh"
)

// Attribute is a kind of vertex data that the kernels pose.
type Attribute uint8

// The attributes that morphs and skins move.
const (
	Positions Attribute = iota
	Normals
	Tangents
)

// Deltas returns the target's displacements of the attribute.
func (a Attribute) Deltas(t *mesh.Target) mesh.Deltas {
	return [...]mesh.Deltas{t.Positions, t.Normals, t.Tangents}[a]
}

// piece is a run of output vertices that are consecutive in one span's source.
type piece struct {
	span   int // of the rig
	source int // the first vertex, in the span's Vertices
	place  int // the first vertex, counted from the start of the range that was divided
	count  int
}

// pieces divides the count output vertices from first wherever a span or a copy ends.
func pieces(rig *mesh.Rig, first, count int) []piece {
	var all []piece
	s := sort.Search(len(rig.Spans), func(i int) bool { return rig.Spans[i].FirstVertex > first }) - 1
	for place := 0; place < count; {
		span := &rig.Spans[s]
		offset, size := first+place-span.FirstVertex, len(span.Vertices.Positions)
		if offset >= size*span.Copies {
			s++
			continue
		}
		p := piece{span: s, source: offset % size, place: place}
		p.count = min(size-p.source, count-place)
		all = append(all, p)
		place += p.count
	}
	return all
}

// Sources calls visit with the span of each of the tile's vertices, and its index in that span's
// Vertices.
func (t *Tile) Sources(rig *mesh.Rig, visit func(place, span, vertex int)) {
	for _, p := range pieces(rig, t.First, t.Count) {
		for i := range p.count {
			visit(p.place+i, p.span, p.source+i)
		}
	}
}

// Moves calls visit with each delta of the attribute that is not zero, and the rig's target for it.
// Each vertex's targets come in increasing order.
func (t *Tile) Moves(rig *mesh.Rig, a Attribute, visit func(place, target int, delta *mesh.Vec3)) {
	for _, p := range pieces(rig, t.First, t.Count) {
		span := &rig.Spans[p.span]
		for k := range span.Vertices.Targets {
			d := a.Deltas(&span.Vertices.Targets[k])
			first, end := min(p.source, len(d.Values)), min(p.source+p.count, len(d.Values))
			if d.Indices != nil {
				first, _ = slices.BinarySearch(d.Indices, uint32(p.source))
				end, _ = slices.BinarySearch(d.Indices, uint32(p.source+p.count))
			}
			for i := first; i < end; i++ {
				vertex := i
				if d.Indices != nil {
					vertex = int(d.Indices[i])
				}
				if delta := &d.Values[i]; delta[0] != 0 || delta[1] != 0 || delta[2] != 0 {
					visit(p.place+vertex-p.source, span.FirstTarget+k, delta)
				}
			}
		}
	}
}

// influences holds the influences of each vertex of a run.
type influences struct {
	all   []mesh.Influence
	start []int // into all, with one past the last vertex
}

func gatherInfluences(rig *mesh.Rig, run Run) influences {
	in := influences{start: make([]int, 1, run.Count+1), all: make([]mesh.Influence, 0, 2*run.Count)}
	var one []mesh.Influence
	for _, p := range pieces(rig, run.First, run.Count) {
		span := &rig.Spans[p.span]
		for i := range p.count {
			one = span.Influences(one[:0], run.First+p.place+i-span.FirstVertex)
			in.all = append(in.all, one...)
			in.start = append(in.start, len(in.all))
		}
	}
	return in
}

func (in influences) of(vertex int) []mesh.Influence {
	return in.all[in.start[vertex]:in.start[vertex+1]]
}

// from returns the influences of the run's vertices from the given one on.
func (in influences) from(vertex int) influences {
	return influences{in.all, in.start[vertex:]}
}
