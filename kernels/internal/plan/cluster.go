package plan

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

const (
	// matrixCost is the work of applying a matrix, in units of adding a morph delta.
	matrixCost = 4

	// searchWindow is how many vertices are tried as each member of a cluster.
	searchWindow = 48

	// Schedulers is how many parts a multiprocessor has, each with a share of its warps and registers.
	Schedulers = 4
)

// needs holds the binds and targets that some vertices use, folded into 64 bits each. Folding
// makes a choice less good, never wrong, since it serves only to compare choices.
type needs struct{ binds, targets uint64 }

func (n needs) with(o needs) needs { return needs{n.binds | o.binds, n.targets | o.targets} }

func (n needs) cost() int {
	return matrixCost*bits.OnesCount64(n.binds) + bits.OnesCount64(n.targets)
}

// cluster is some vertices of a tile, and all that they need.
type cluster struct {
	needs
	places [MaxMembers]int
}

// costliestFirst also brings equal needs together.
func costliestFirst(a, b cluster) int {
	if a.needs == b.needs {
		return a.places[0] - b.places[0]
	}
	return cmp.Or(b.cost()-a.cost(), cmp.Compare(a.binds, b.binds), cmp.Compare(a.targets, b.targets))
}

// cluster gives each thread vertices that need the same matrices, and each warp threads that need
// about as many, since a thread loads what any of its vertices needs and a warp loops to its most.
func (t *Tile) cluster(rig *mesh.Rig, shape Shape, index int) {
	singles := t.singles(rig, shape.Places())
	clusters := merge(slices.Clone(singles), shape.Members)
	slices.SortFunc(clusters, costliestFirst)
	spreadBanks(clusters, singles, shape.Members)
	t.Warps = make([]Warp, shape.Warps)
	for rank := range t.Warps {
		w := &t.Warps[seat(rank, shape.Warps, index)]
		for c := range Clusters {
			w.Places[c] = clusters[rank*Clusters+c].places
		}
		t.fillSlots(w, shape.Members)
	}
}

// seat returns the warp for the rank'th costliest work of a tile. Dealing back and forth evens the
// load on the schedulers, and starting each tile one further on evens what is left.
func seat(rank, warps, tile int) int {
	round, turn := rank/Schedulers, rank%Schedulers
	size := min(Schedulers, warps-round*Schedulers)
	if round%2 == 1 {
		turn = size - 1 - turn
	}
	return round*Schedulers + (turn+tile)%size
}

// singles returns a cluster of one for each place.
func (t *Tile) singles(rig *mesh.Rig, places int) []cluster {
	all := make([]cluster, places)
	for _, a := range []Attribute{Positions, Normals, Tangents} {
		t.Moves(rig, a, func(place, target int, _ *mesh.Vec3) { all[place].targets |= 1 << (target % 64) })
	}
	for place := range all {
		all[place].places[0] = place
		all[place].targets = all[t.Vertex(place)].targets
		for _, in := range t.influences.of(t.Vertex(place)) {
			all[place].binds |= 1 << (t.local(in.Bind) % 64)
		}
	}
	return all
}

// local returns the index of one of the tile's binds.
func (t *Tile) local(bind int32) int32 {
	i, _ := slices.BinarySearch(t.Binds, bind)
	return int32(i)
}

// merge starts each cluster from the costliest vertex left, and adds those that cost it least.
func merge(singles []cluster, members int) []cluster {
	slices.SortFunc(singles, costliestFirst)
	merged := make([]cluster, 0, len(singles)/members)
	for len(singles) > 0 {
		c := singles[0]
		singles = singles[1:]
		for member := 1; member < members; member++ {
			best, bestCost, floor := 0, c.with(singles[0].needs).cost(), c.cost()
			for i := 1; i < min(len(singles), searchWindow) && bestCost > floor; i++ {
				if cost := c.with(singles[i].needs).cost(); cost < bestCost {
					best, bestCost = i, cost
				}
			}
			c.needs, c.places[member] = c.with(singles[best].needs), singles[best].places[0]
			copy(singles[1:], singles[:best])
			singles = singles[1:]
		}
		merged = append(merged, c)
	}
	return merged
}

// fillSlots lists the matrices and weights of each of the warp's clusters.
func (t *Tile) fillSlots(w *Warp, members int) {
	var binds [Clusters][]int32
	most := 0
	for c := range Clusters {
		for _, place := range w.Places[c][:members] {
			for _, in := range t.influences.of(t.Vertex(place)) {
				binds[c] = append(binds[c], t.local(in.Bind))
			}
		}
		binds[c] = distinct(binds[c])
		most = max(most, len(binds[c]))
	}
	w.Slots = make([]Slot, most)
	for c := 0; c < Clusters; c += 2 {
		binds[c], binds[c+1] = alignPair(binds[c], binds[c+1], most)
	}
	for c := range Clusters {
		for k, bind := range binds[c] {
			w.Slots[k].Binds[c] = bind
		}
		for v, place := range w.Places[c][:members] {
			all := t.influences.of(t.Vertex(place))
			w.Heaviest[c][v] = t.local(all[0].Bind)
			for _, in := range all {
				w.Slots[slices.Index(binds[c], t.local(in.Bind))].Weights[c][v] = in.Weight
			}
		}
	}
}

// alignPair orders and pads two clusters' lists to the given length, so that they agree in as many
// positions as they can. Neighbouring clusters load from shared memory in the same cycle, and
// cannot conflict where they load the same item, or an odd one and an even one. One of the lists
// must not be empty.
func alignPair(a, b []int32, length int) (x, y []int32) {
	var onlyA, onlyB []int32
	for _, item := range a {
		if _, both := slices.BinarySearch(b, item); both {
			x = append(x, item)
		} else {
			onlyA = append(onlyA, item)
		}
	}
	for _, item := range b {
		if _, both := slices.BinarySearch(a, item); !both {
			onlyB = append(onlyB, item)
		}
	}
	for len(x)+max(len(onlyA), len(onlyB)) < length && min(len(onlyA), len(onlyB)) > 0 {
		x, onlyA = append(x, onlyA[0]), onlyA[1:] // the spare room lets both load what one needs
	}
	slices.SortStableFunc(onlyA, func(p, q int32) int { return int(p%2 - q%2) })
	slices.SortStableFunc(onlyB, func(p, q int32) int { return int(q%2 - p%2) })
	x, y = append(slices.Clone(x), onlyA...), append(x, onlyB...)
	x = append(x, y[min(len(x), len(y)):]...)
	y = append(y, x[len(y):]...)
	for len(x) < length {
		x, y = append(x, x[0]), append(y, x[0])
	}
	return x, y
}
