package plan

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

var testShape = Shape{Warps: 8, Members: 4, MaxBinds: 30}

func influencesOf(rig *mesh.Rig, vertex int) map[int32]float32 {
	span, all := rig.SpanAt(vertex), map[int32]float32{}
	for _, in := range span.Influences(nil, vertex-span.FirstVertex) {
		all[in.Bind] = in.Weight
	}
	return all
}

func TestLayoutsKeepEveryVertexAndWeight(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		rig := rigtest.Rig(rigtest.Random(rigtest.Config{
			Seed: seed, Vertices: 1 + r.IntN(3000), Meshes: 1 + r.IntN(3), Joints: 1 + r.IntN(300), Influences: 1 + r.IntN(12),
			Scattered: seed%3 == 0, Rigid: r.IntN(3), Copies: r.IntN(4), Sparse: r.IntN(4),
		}))
		owners := make([]int, rig.VertexCount)
		for _, group := range Groups(rig) {
			l := NewLayout(rig, group, testShape)
			if l.Staged && l.MostBinds() > l.MaxBinds {
				t.Errorf("seed %d: a staged tile has %d binds", seed, l.MostBinds())
			}
			for i := range l.Tiles {
				tile := &l.Tiles[i]
				for v := range tile.Count {
					owners[tile.First+v]++
				}
				checkWeights(t, rig, l, tile)
			}
		}
		if !slices.Equal(owners, slices.Repeat([]int{1}, rig.VertexCount)) {
			t.Errorf("seed %d: some vertex does not have exactly one tile", seed)
		}
	}
}

func checkWeights(t *testing.T, rig *mesh.Rig, l *Layout, tile *Tile) {
	t.Helper()
	seen := map[int]bool{}
	for _, w := range tile.Warps {
		for c := range Clusters {
			for v, place := range w.Places[c][:l.Members] {
				seen[place] = true
				got := map[int32]float32{}
				for _, slot := range w.Slots {
					if weight := slot.Weights[c][v]; weight != 0 {
						got[tile.Binds[slot.Binds[c]]] += weight
					}
				}
				if want := influencesOf(rig, tile.First+tile.Vertex(place)); !maps.Equal(got, want) {
					t.Fatalf("vertex %d has weights %v, want %v", tile.First+place, got, want)
				}
			}
		}
	}
	if len(seen) != l.Places() {
		t.Fatalf("a tile fills %d of its %d places", len(seen), l.Places())
	}
}

func TestOneHeavyVertexSlowsOneWarp(t *testing.T) {
	m := rigtest.Random(rigtest.Config{Vertices: 256, Joints: 12, Influences: 12})
	v := m.Meshes[0].Primitives[0].Vertices
	clear(v.Weights)
	for i := range v.Positions {
		v.Joints[12*i], v.Weights[12*i] = uint16(i%4), 1 // neighbours never share a joint
	}
	for k := range 12 {
		v.Joints[k], v.Weights[k] = uint16(k), 1
	}
	rig := rigtest.Rig(m)
	var slots []int
	for _, w := range NewLayout(rig, Groups(rig)[0], testShape).Tiles[0].Warps {
		slots = append(slots, len(w.Slots))
	}
	if slices.Sort(slots); !slices.Equal(slots, []int{1, 1, 1, 1, 1, 1, 1, 12}) {
		t.Errorf("the warps have %v slots", slots)
	}
}

func TestScatteredJointsAreNotStaged(t *testing.T) {
	for _, scattered := range []bool{false, true} {
		rig := rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: 2000, Joints: 100, Scattered: scattered}))
		if l := NewLayout(rig, Groups(rig)[0], testShape); l.Staged == scattered || len(l.Tiles) != 8 {
			t.Errorf("scattered is %v: staged is %v, in %d tiles", scattered, l.Staged, len(l.Tiles))
		}
	}
}

func TestKernelsDoNotMultiplyWithMeshes(t *testing.T) {
	for _, tc := range []struct{ vertices, meshes, rigid, want int }{{3000, 3, 0, 3}, {3000, 3, 5, 4}, {20, 300, 0, 1}, {2100, 40, 0, 1}} {
		rig := rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: tc.vertices, Meshes: tc.meshes, Rigid: tc.rigid}))
		if got := len(Groups(rig)); got != tc.want {
			t.Errorf("%+v: %d groups", tc, got)
		}
	}
}

func TestListsAndBlocksKeepEveryDelta(t *testing.T) {
	rig := rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: 500, Meshes: 2, Dense: 3, Sparse: 30, Normals: true}))
	l := NewLayout(rig, Groups(rig)[0], testShape)
	type key struct{ place, target int }
	for _, a := range []Attribute{Positions, Normals} {
		for i, lists := range NewLists(rig, l, a) {
			tile := &l.Tiles[i]
			want, listed, blocked := map[key]mesh.Vec3{}, map[key]mesh.Vec3{}, map[key]mesh.Vec3{}
			tile.Moves(rig, a, func(place, target int, d *mesh.Vec3) { want[key{place, target}] = *d })
			for w, warp := range tile.Warps {
				add := func(to map[key]mesh.Vec3, c, v int, target int32, d mesh.Vec3) {
					if k := (key{warp.Places[c][v], int(lists.Targets[target])}); k.place < tile.Count && d != (mesh.Vec3{}) {
						to[k] = to[k].Add(d)
					}
				}
				blocks := lists.Blocks(w)
				for member := range Clusters * l.Members {
					c, v := member/l.Members, member%l.Members
					for _, entry := range lists.Warps[w] {
						add(listed, c, v, entry.Targets[c], entry.Deltas[c][v])
					}
					for b := range blocks {
						for term, target := range blocks[b].Targets {
							add(blocked, c, v, target, blocks[b].Deltas[c][v][term])
						}
					}
				}
			}
			if len(want) == 0 || !maps.Equal(listed, want) || !maps.Equal(blocked, want) {
				t.Errorf("attribute %d, tile %d: %d deltas, %d in lists and %d in blocks, or they differ", a, i, len(want), len(listed), len(blocked))
			}
		}
	}
}

func TestOnlySmallCorrectivesStayWhole(t *testing.T) {
	m := rigtest.Body(600)
	terms := func() int {
		rig := rigtest.Rig(m)
		return len(NewProduct(rig, Groups(rig)[0]).Terms)
	}
	if got, want := terms(), 3*20+486; got != want {
		t.Errorf("a body has %d terms, want %d", got, want)
	}
	m.Meshes[0].Primitives[0].Vertices.Targets[100].Positions.Values[7] = mesh.Vec3{0.1, 0, 0}
	if got, want := terms(), 3*21+485; got != want {
		t.Errorf("with one large corrective it has %d terms, want %d", got, want)
	}
	rig := rigtest.Rig(rigtest.Random(rigtest.Config{Dense: 16, Sparse: 30}))
	if NewProduct(rig, Groups(rig)[0]) != nil {
		t.Error("16 dense targets are planned as a product")
	}
}

func TestRoundsComposeEachPathInOrder(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		order := r.Perm(1 + r.IntN(300))
		parents, want, paths := make([]int, len(order)), make([][]int, len(order)), make([][]int, len(order))
		for i, node := range order {
			parents[node], want[node], paths[node] = mesh.None, []int{node}, []int{node}
			if i > 0 && r.IntN(50) > 0 {
				parents[node] = order[max(0, i-1-r.IntN(1+int(seed)))]
				want[node] = slices.Concat(want[parents[node]], want[node])
			}
		}
		for _, round := range Rounds(parents) {
			for _, link := range round {
				if slices.ContainsFunc(round, func(other Link) bool { return other.Node == link.Ancestor }) {
					t.Fatalf("seed %d: a round reads and writes node %d", seed, link.Ancestor)
				}
				paths[link.Node] = slices.Concat(paths[link.Ancestor], paths[link.Node])
			}
		}
		if !slices.EqualFunc(paths, want, slices.Equal) {
			t.Errorf("seed %d: the paths are wrong", seed)
		}
	}
}
