package kernels

import (
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/ptx"
)

// listMorpher returns what morphs a chunk by each cluster's list of targets.
func (s *streamer) listMorpher(t *tile, rest func() []vector) morpher {
	length := func(tile, warp int) int { return roundUp(len(s.lists[tile].Warps[warp]), s.prefetch, 0) }
	list := s.findList(t, fmt.Sprintf("entry_lists%d", s.attribute), s.entryTable(length), s.entryBytes(), length)
	entries := list.keep(&s.deformer, s.prefetch)
	load := func(entry ptx.Value, plus int) []ptx.Value {
		at := s.Index(entries, entry, s.entryBytes()).Plus(plus * s.entryBytes())
		return append(slices.Concat(s.perVertex(ptx.F32, at, 3)...), s.read(ptx.U32, 1, s.Index(at.Plus(s.warpBytes(3)), s.cluster, 4))...)
	}
	return func(first ptx.Value) [][]vector {
		start := rest()
		sums := each(s.passes, func(int) []vector {
			return each(s.Members, func(v int) vector { return append(s.vars(start[v][:3]), start[v][3:]...) })
		})
		s.If(s.NotEqual(list.count, ptx.Int(0)), func() {
			weightsAt := s.weightReader(first)
			s.pipeline(ptx.U32.Int(0), list.count, s.prefetch, load, func(_ ptx.Value, _ int, entry []ptx.Value) {
				for pass, weight := range weightsAt(entry[3*s.Members]) {
					for v, sum := range sums[pass] {
						for c := range 3 {
							s.Set(sum[c], s.FMA(entry[3*v+c], weight, sum[c]))
						}
					}
				}
			})
		}, ptx.Uni)
		return sums
	}
}

// weightReader returns what loads one target's weight for each of the thread's instances.
func (s *streamer) weightReader(first ptx.Value) func(offset ptx.Value) []ptx.Value {
	if s.staged != nil {
		own := s.Index(s.staged.at, s.lane, wordBytes)
		return func(offset ptx.Value) []ptx.Value { return s.read(ptx.F32, s.passes, s.Index(own, offset, 1)) }
	}
	own := each(s.passes, func(pass int) ptx.Address { return s.weights(s.instance(first, pass)) })
	return func(offset ptx.Value) []ptx.Value {
		return each(s.passes, func(pass int) ptx.Value { return s.read(ptx.F32, 1, s.Index(own[pass], offset, 1))[0] })
	}
}

// entryBytes returns the size of a warp's entry: its deltas, then the offsets of its weights.
func (s *streamer) entryBytes() int { return s.warpBytes(3) + 4*plan.Clusters }

// entryTable holds each warp's entries, padded with zeros to the given length.
func (s *streamer) entryTable(length func(tile, warp int) int) ptx.Address {
	return s.g.table(fmt.Sprintf("entries%d_%s", s.attribute, s.name), func(t *table) {
		for tile, lists := range s.lists {
			for warp, entries := range lists.Warps {
				for e := range entries {
					s.putEntry(t, lists.Targets, &entries[e])
				}
				t.zeros((length(tile, warp) - len(entries)) * s.entryBytes())
			}
		}
		t.zeros(s.prefetch * s.entryBytes())
	})
}

func (s *streamer) putEntry(t *table, targets []int32, entry *plan.Entry) {
	for c := range 3 {
		s.eachVertex(func(cluster, v int) { t.floats(entry.Deltas[cluster][v][c]) })
	}
	for _, target := range entry.Targets {
		if s.staged != nil {
			t.ints(int(target) * weightPitch)
		} else {
			t.ints(4 * int(targets[target]))
		}
	}
}
