package kernels

import (
	"math"
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/ptx"
)

// clearBoundsKernel adds the kernel that empties each box, before any mesh grows it.
func (g *generator) clearBoundsKernel() manifest.Launch {
	l := manifest.Launch{Kernel: "clear_bounds", Params: []string{boundsName}, When: []string{boundsName}}
	return g.teamKernel(l, teamSize(6), func(t team) {
		t.each(6, func(it item) {
			far := t.Select(t.Less(it.index, ptx.Int(3)), ptx.Float(math.Inf(1)), ptx.Float(math.Inf(-1)))
			t.Store(t.Index(t.share(boundsName, it.instance), it.index, 4), far)
		})
	})
}

// boundsSink grows each instance's box around its positions, and writes none of them. Each warp
// leaves its extremes in shared memory, in two buffers that take turns, and after a barrier a
// thread for each number of each box combines them.
//
// The six extremes are maxima, of the negated and of the plain coordinates, and have the numbers
// 0 to 2 and 4 to 6.
type boundsSink struct {
	*deformer
	partial ptx.Address
}

func boundsBytes(s schedule) int { return 2 * 4 * s.threads() }

// own returns the address of the thread's number in a pass's buffer.
func (b boundsSink) own(pass int) ptx.Address {
	return b.Index(b.partial, b.thread, 4).Plus(pass % 2 * boundsBytes(b.schedule) / 2)
}

func (b boundsSink) put(pass int, vertices []vector) { b.Store(b.own(pass), b.reduce(vertices)) }

func (b boundsSink) flush(first ptx.Value, pass int) {
	corner, axis := b.divMod(b.cluster, plan.Clusters/2)
	b.If(b.And(b.Equal(b.warp, ptx.Int(0)), b.Less(axis, ptx.Int(3))), func() {
		at := b.own(pass)
		extreme := b.Load(ptx.F32, at)
		for w := 1; w < b.warps; w++ {
			extreme = b.Max(extreme, b.Load(ptx.F32, at.Plus(4*w*ptx.WarpSize)))
		}
		box, greatest := b.share(boundsName, b.instance(first, pass)), b.NotEqual(corner, ptx.Int(0))
		b.grow(b.Index(box, b.Mad(corner, ptx.Int(3), axis), 4), b.Select(greatest, extreme, b.Neg(extreme)), greatest)
	})
}

// reduce finds the extremes over a warp's clusters. Each exchange halves the values that a thread
// keeps, so that each cluster ends with the extreme that has its number.
func (b boundsSink) reduce(vertices []vector) ptx.Value {
	over := func(pick func(x, y ptx.Value, mods ...ptx.Mod) ptx.Value) vector {
		return each(3, func(c int) ptx.Value {
			extreme := vertices[0][c]
			for _, v := range vertices[1:] {
				extreme = pick(extreme, v[c])
			}
			return extreme
		})
	}
	values := slices.Concat(b.scale(over(b.Min), ptx.Float(-1.0)), over(b.Max))
	for bit := plan.Clusters / 2; bit > 0; bit /= 2 {
		if len(values)%2 == 1 {
			values = append(values, values[0])
		}
		upper := b.NotEqual(b.And(b.cluster, ptx.Int(bit)), ptx.Int(0))
		lows, highs := values[:len(values)/2], values[len(values)/2:]
		kept, sent := b.choose(upper, highs, lows), b.choose(upper, lows, highs)
		values = each(len(kept), func(k int) ptx.Value {
			return b.Max(kept[k], b.Shuffle(ptx.Bfly, sent[k], ptx.Int(bit*plan.Lanes)))
		})
	}
	return values[0]
}

// grow atomically raises or lowers a float to x. There is no such instruction, but floats order as
// signed integers do where they are positive, and against unsigned ones where they are negative.
func (b boundsSink) grow(at ptx.Address, x, raise ptx.Value) {
	signed, unsigned := b.Bitcast(ptx.S32, x), b.Bitcast(ptx.U32, x)
	negative := b.Less(signed, ptx.Int(0))
	positive, lower := b.Not(negative), b.Not(raise)
	b.Guard(b.And(raise, positive), func() { b.Reduce(ptx.Max, at, signed) })
	b.Guard(b.And(raise, negative), func() { b.Reduce(ptx.Min, at, unsigned) })
	b.Guard(b.And(lower, positive), func() { b.Reduce(ptx.Min, at, signed) })
	b.Guard(b.And(lower, negative), func() { b.Reduce(ptx.Max, at, unsigned) })
}
