package plan

import (
	"slices"

	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/mesh"
)

// A warp's 32 lanes are Clusters clusters of vertices by Lanes instances.
const (
	Clusters = 8
	Lanes    = 4

	// MaxMembers is the most vertices in a cluster.
	MaxMembers = 4
)

// Shape fixes how many vertices a block poses.
type Shape struct {
	Warps   int
	Members int // vertices in a cluster, which share each matrix that their thread loads

	// MaxBinds is the most matrices of one instance that a block has room to stage.
	MaxBinds int
}

// Places returns how many vertices a tile has room for.
func (s Shape) Places() int { return s.Warps * Clusters * s.Members }

// Layout assigns a group's vertices to threads.
type Layout struct {
	Shape
	Tiles []Tile

	// Staged reports whether every tile is within MaxBinds. If keeping to that would leave the
	// tiles half empty, they are full instead, and the kernel reads matrices where they lie.
	Staged bool
}

// Tile is the consecutive vertices that one block poses. A vertex's place is its index in the tile.
type Tile struct {
	Run
	Binds []int32 // the rig's binds that its vertices use, in increasing order
	Warps []Warp

	influences influences
}

// Warp is the work of one warp.
type Warp struct {
	// Places holds each cluster's vertices. A place past the tile's Count repeats its last vertex.
	Places [Clusters][MaxMembers]int

	// Heaviest holds the bind with the most weight on each vertex, as an index into the tile's Binds.
	Heaviest [Clusters][MaxMembers]int32

	// Slots has an element for each matrix of the cluster that needs most.
	Slots []Slot
}

// Slot holds one matrix for each cluster of a warp, with its weight on each of their vertices.
type Slot struct {
	Binds   [Clusters]int32 // into the tile's Binds
	Weights [Clusters][MaxMembers]float32
}

// Vertex returns the vertex of the tile that the place holds.
func (t *Tile) Vertex(place int) int { return min(place, t.Count-1) }

// NewLayout cuts a group into tiles, and clusters the vertices of each.
func NewLayout(rig *mesh.Rig, group Group, shape Shape) *Layout {
	all := make([]influences, len(group.Runs))
	for i, run := range group.Runs {
		all[i] = gatherInfluences(rig, run)
	}
	seen := make([]bool, len(rig.Binds))
	cutAll := func(maxBinds int) (tiles []Tile) {
		for i, run := range group.Runs {
			more := cut(run, all[i], shape, maxBinds, seen)
			if more == nil {
				return nil
			}
			tiles = append(tiles, more...)
		}
		return tiles
	}
	l := &Layout{Shape: shape, Tiles: cutAll(len(rig.Binds)), Staged: true}
	if l.MostBinds() > shape.MaxBinds {
		if tiles := cutAll(shape.MaxBinds); tiles != nil && len(tiles) <= 2*len(l.Tiles) {
			l.Tiles = tiles
		} else {
			l.Staged = false
		}
	}
	parallel.For(len(l.Tiles), func(i int) { l.Tiles[i].cluster(rig, shape, i) })
	return l
}

// MostBinds returns the count of binds in the tile that has most.
func (l *Layout) MostBinds() int {
	most := 0
	for i := range l.Tiles {
		most = max(most, len(l.Tiles[i].Binds))
	}
	return most
}

// MostSlots returns the count of slots in the warp that has most.
func (l *Layout) MostSlots() int {
	most := 0
	for i := range l.Tiles {
		for w := range l.Tiles[i].Warps {
			most = max(most, len(l.Tiles[i].Warps[w].Slots))
		}
	}
	return most
}

// cut divides a run into tiles of at most maxBinds binds, or returns nil if it cannot. seen is
// scratch space, with a false for each bind.
func cut(run Run, in influences, shape Shape, maxBinds int, seen []bool) []Tile {
	var tiles []Tile
	for done := 0; done < run.Count; {
		t := Tile{Run: Run{First: run.First + done}, influences: in.from(done)}
		t.grow(min(shape.Places(), run.Count-done), maxBinds, seen)
		if t.Count == 0 {
			return nil
		}
		tiles = append(tiles, t)
		done += t.Count
	}
	return tiles
}

// grow adds vertices to an empty tile until it would pass either limit.
func (t *Tile) grow(maxVertices, maxBinds int, seen []bool) {
	kept := 0
	for t.Count < maxVertices {
		for _, in := range t.influences.of(t.Count) {
			if !seen[in.Bind] {
				seen[in.Bind] = true
				t.Binds = append(t.Binds, in.Bind)
			}
		}
		if len(t.Binds) > maxBinds {
			break
		}
		kept = len(t.Binds)
		t.Count++
	}
	for _, bind := range t.Binds {
		seen[bind] = false
	}
	t.Binds = t.Binds[:kept]
	slices.Sort(t.Binds)
}
