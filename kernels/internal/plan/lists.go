package plan

import (
	"slices"

	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/mesh"
)

// Lists is one tile's morphs of one attribute, as a list for each cluster of only the targets
// that move it.
type Lists struct {
	Targets []int32   // the rig's targets that move the tile, in increasing order
	Warps   [][]Entry // as many entries as the warp's longest list

	warpTargets [][]int32 // the rig's targets that move each warp, in increasing order
}

// Entry holds one target for each cluster of a warp, with its delta for each of their vertices.
type Entry struct {
	Targets [Clusters]int32 // into the tile's Targets
	Deltas  [Clusters][MaxMembers]mesh.Vec3
}

type move struct {
	target int32
	delta  *mesh.Vec3
}

// NewLists returns the lists of each of the layout's tiles.
func NewLists(rig *mesh.Rig, l *Layout, a Attribute) []Lists {
	all := make([]Lists, len(l.Tiles))
	parallel.For(len(all), func(i int) {
		t, lists := &l.Tiles[i], &all[i]
		lists.Warps, lists.warpTargets = make([][]Entry, len(t.Warps)), make([][]int32, len(t.Warps))
		var moves [][]move
		t.Moves(rig, a, func(place, target int, delta *mesh.Vec3) {
			if moves == nil {
				moves = make([][]move, t.Count)
			}
			moves[place] = append(moves[place], move{int32(target), delta})
			if n := len(lists.Targets); n == 0 || lists.Targets[n-1] != int32(target) {
				lists.Targets = append(lists.Targets, int32(target))
			}
		})
		if moves == nil {
			return
		}
		lists.Targets = distinct(lists.Targets)
		for w := range t.Warps {
			lists.Warps[w], lists.warpTargets[w] = lists.entries(&t.Warps[w], l.Members, func(place int) []move { return moves[t.Vertex(place)] })
		}
	})
	return all
}

// entries returns a warp's entries, and the targets that move it.
func (l *Lists) entries(w *Warp, members int, moves func(place int) []move) ([]Entry, []int32) {
	var targets [Clusters][]int32
	longest := 0
	for c := range Clusters {
		for _, place := range w.Places[c][:members] {
			for _, m := range moves(place) {
				targets[c] = append(targets[c], m.target)
			}
		}
		targets[c] = distinct(targets[c])
		longest = max(longest, len(targets[c]))
	}
	entries := make([]Entry, longest)
	for c := 0; c < Clusters; c += 2 {
		if len(targets[c])+len(targets[c+1]) > 0 {
			targets[c], targets[c+1] = alignPair(targets[c], targets[c+1], longest)
		}
	}
	entryOf := make([]int, len(l.Targets))
	for c := range Clusters {
		for e, target := range slices.Backward(targets[c]) { // so that a target's first entry wins
			local, _ := slices.BinarySearch(l.Targets, target)
			entries[e].Targets[c], entryOf[local] = int32(local), e
		}
		for v, place := range w.Places[c][:members] {
			for _, m := range moves(place) {
				local, _ := slices.BinarySearch(l.Targets, m.target)
				entries[entryOf[local]].Deltas[c][v] = *m.delta
			}
		}
	}
	return entries, distinct(slices.Concat(targets[:]...))
}
