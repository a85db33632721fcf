package kernels

import (
	"slices"

	"github.com/meshexport/meshexport/internal/vecloop"
	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/ptx"
)

// skin skins the thread's vertices of one instance. Each warp stops at its own count of slots, by
// branches that all its lanes take together.
func (d *deformer) skin(t *tile, matrices ptx.Address, vertices []vector) []vector {
	load := func(offset ptx.Value, firstRow, rows int) matrix {
		at := d.Index(matrices, offset, 1)
		return each(rows, func(r int) vector { return d.read(ptx.F32, 4, at.Plus((firstRow+r)*rowBytes)) })
	}
	blends := each(d.Members, func(v int) *blend {
		b := &blend{deformer: d, value: vertices[v]}
		if t.slots.heaviest != nil {
			b.heaviest = load(t.slots.heaviest[v], realRow, 1)[0]
		}
		return b
	})
	include := func(s slot) {
		m := load(s.offset, 0, d.g.matrixRows())
		for v, b := range blends {
			b.include(m, s.weights[v])
		}
	}
	done := d.NewLabel()
	for k, s := range t.slots.held {
		if k > 0 {
			d.Guard(d.LessEqual(t.slots.count, ptx.Int(k)), func() { d.Goto(done, ptx.Uni) })
		}
		include(s)
	}
	if held := len(t.slots.held); d.MostSlots() > held {
		d.For(ptx.U32.Int(held), t.slots.count, ptx.Int(1), func(k ptx.Value) { include(d.loadSlot(t.slots.all, k)) }, ptx.Uni, ptx.NoUnroll)
	}
	d.Place(done)
	return each(d.Members, func(v int) vector { return blends[v].result() })
}

// blend sums the weighted matrices on one vertex of one instance.
type blend struct {
	*deformer
	value vector

	// linear is the sum of the moved positions, which takes fewer registers than a matrix does. A
	// direction needs the sum of the matrices' linear parts.
	linear vector

	heaviest vector // the rotation that signs are aligned to; nil for linear blending
	rigid    vector // the sum of the dual quaternions
}

func (b *blend) include(m matrix, weight ptx.Value) {
	if b.attribute == plan.Positions {
		b.accumulate(&b.linear, b.point(m, b.value), weight)
	} else {
		b.accumulate(&b.linear, slices.Concat(m[0][:3], m[1][:3], m[2][:3]), weight)
	}
	if b.heaviest != nil {
		opposed := b.Less(b.dot(m[realRow], b.heaviest), ptx.Float(-vecloop.HalfTurnMargin))
		b.accumulate(&b.rigid, slices.Concat(m[realRow], m[dualRow]), b.Select(opposed, b.Neg(weight), weight))
	}
}

func (b *blend) accumulate(sum *vector, term vector, weight ptx.Value) {
	if *sum == nil {
		*sum = b.vars(b.scale(term, weight))
		return
	}
	for i, total := range *sum {
		b.Set(total, b.FMA(term[i], weight, total))
	}
}

func (b *blend) result() vector {
	if b.attribute == plan.Positions {
		return b.moveRigidly(b.linear, true)
	}
	m := rowsOf(b.linear)
	last := b.cross(m[0], m[1])                   // the last row of cofactors
	det := b.addDot(ptx.F32.Float(0), m[2], last) // never -0, which would count as a mirror
	if b.attribute == plan.Normals {
		// The other two rows' products with the normal are triple products, which share a factor.
		shared := b.cross(m[2], b.value)
		normal := vector{b.dot(m[1], shared), b.Neg(b.dot(m[0], shared)), b.dot(last, b.value)}
		return b.unit(b.moveRigidly(normal, false), det)
	}
	handedness := b.Select(b.Less(det, ptx.Float(0.0)), b.Neg(b.value[3]), b.value[3])
	return append(b.unit(b.moveRigidly(b.direction(m, b.value), false), ptx.F32.Float(1)), handedness)
}

// moveRigidly applies the blended dual quaternion, if there is one, to a point or a direction.
func (b *blend) moveRigidly(v vector, isPoint bool) vector {
	if b.rigid == nil {
		return v
	}
	real := b.rigid[:4]
	var dual vector
	if isPoint {
		dual = b.rigid[4:]
	}
	return b.addScaled(v, b.turn(real, dual, v), b.Div(ptx.Float(2.0), b.dot(real, real), ptx.Approx, ptx.FTZ))
}
