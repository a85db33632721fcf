package kernels

import (
	"fmt"

	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/ptx"
)

// blockMorpher returns what morphs a chunk on tensor cores, by each warp's blocks of the targets
// that move it. Deltas and weights are both split in halves, and the sum of all products but low
// times low is nearly as exact as float32.
//
// A turn of the loop takes one half of a block's deltas. Given both, ptxas would hoist loads until
// no register was left, and now and then spill.
func (s *streamer) blockMorpher(t *tile, rest func() []vector, scale float32) morpher {
	length := func(tile, warp int) int { return 2 * s.lists[tile].BlockCount(warp) }
	list := s.findList(t, fmt.Sprintf("block_lists%d", s.attribute), s.blockTable(scale), s.halfBytes(), length)
	halves := list.keep(&s.deformer, 0)
	return func(ptx.Value) [][]vector {
		sums := s.zeroSums()
		s.For(ptx.U32.Int(0), list.count, ptx.Int(1), func(half ptx.Value) {
			at := s.Index(halves, half, s.halfBytes())
			offsets := s.read(ptx.U32, laneTerms, s.Index(at.Plus(s.stepBytes()), s.lane, wordBytes))
			deltas := s.loadFragments(s.ownWord(at), s.stepBytes()/fragmentBytes)
			high, low := s.splitWeights(offsets)
			s.multiply(sums, deltas, high)
			s.If(s.Equal(s.And(half, ptx.Int(1)), ptx.Int(0)), func() { s.multiply(sums, deltas, low) }, ptx.Uni)
		}, ptx.Uni, ptx.NoUnroll)
		return s.addRest(rest(), sums, scale)
	}
}

// splitWeights reads the thread's staged weights of four targets, and returns their halves.
func (s *streamer) splitWeights(offsets []ptx.Value) (high, low []ptx.Value) {
	own := s.Index(s.staged.at, s.cluster, 8)
	pairs := each(laneTerms, func(term int) vector { return s.read(ptx.F32, 2, s.Index(own, offsets[term], 1)) })
	for i := range 2 {
		high = append(high, s.packWeights(each(laneTerms, func(term int) ptx.Value { return pairs[term][i] }))...)
		low = append(low, s.packWeights(each(laneTerms, func(term int) ptx.Value { return s.lowHalf(pairs[term][i]) }))...)
	}
	return high, low
}

// halfBytes returns the size of half a block: the high or the low halves of its deltas, and a line
// that starts with the offsets of its weights.
func (s *streamer) halfBytes() int { return s.stepBytes() + lineBytes }

func (s *streamer) blockTable(scale float32) ptx.Address {
	return s.g.table(fmt.Sprintf("blocks%d_%s", s.attribute, s.name), func(t *table) {
		starts := make([]int, len(s.lists)+1) // of each tile's blocks
		for tile := range s.lists {
			starts[tile+1] = starts[tile]
			for warp := range s.warps {
				starts[tile+1] += s.lists[tile].BlockCount(warp) * 2 * s.halfBytes()
			}
		}
		all := t.zeros(starts[len(s.lists)])
		parallel.For(len(s.lists), func(tile int) {
			to := all[starts[tile]:]
			for warp := range s.warps {
				blocks := s.lists[tile].Blocks(warp)
				for b := range blocks {
					s.putHalf(to, &blocks[b], scale, plan.High)
					s.putHalf(to[s.halfBytes():], &blocks[b], scale, plan.Low)
					to = to[2*s.halfBytes():]
				}
			}
		})
	})
}

func (s *streamer) putHalf(to table, block *plan.Block, scale float32, which plan.Half) {
	offsets := to[s.stepBytes():][:0]
	for term, target := range block.Targets {
		s.eachVertex(func(c, v int) { putDelta(to, c, v, term, &block.Deltas[c][v][term], scale, which) })
		offsets.ints(int(target) * weightPitch)
	}
}
