package kernels

import (
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// slot is one of a thread's matrices.
type slot struct {
	offset  ptx.Value   // in bytes, among an instance's matrices
	weights []ptx.Value // for each of the thread's vertices
}

// slots is the matrices that move a thread's vertices. The first few are in registers, and most
// warps have no more.
type slots struct {
	count    ptx.Value
	held     []slot
	all      ptx.Address
	heaviest []ptx.Value // for dual quaternions, the offset of each vertex's heaviest matrix
}

// slotBytes returns the size of a warp's slot: its weights, then its offsets.
func (d *deformer) slotBytes() int { return d.warpBytes(1) + 4*plan.Clusters }

// matrixOffset returns where one of a tile's binds lies among the matrices that its block reads.
func (d *deformer) matrixOffset(tile *plan.Tile, bind int32) int {
	if !d.Staged {
		bind = tile.Binds[bind]
	}
	return int(bind) * d.g.matrixRows() * rowBytes
}

func (d *deformer) loadSlots(t *tile) slots {
	all := d.layoutTable("slots", func(table *table, tile *plan.Tile) {
		for _, warp := range tile.Warps {
			for k := range warp.Slots {
				d.eachVertex(func(c, v int) { table.floats(warp.Slots[k].Weights[c][v]) })
				for _, bind := range warp.Slots[k].Binds {
					table.ints(d.matrixOffset(tile, bind))
				}
			}
		}
	})
	list := d.findList(t, "slot_lists", all, d.slotBytes(), func(tile, warp int) int { return len(d.Tiles[tile].Warps[warp].Slots) })
	s := slots{count: list.count, all: list.own(d)}
	last := d.Sub(s.count, ptx.Int(1))
	s.held = each(min(d.heldSlots, d.MostSlots()), func(k int) slot { return d.loadSlot(s.all, d.Min(last, ptx.Int(k))) })
	if d.MostSlots() > len(s.held) {
		s.all = list.keep(d, 0)
	}
	if d.g.Skinning == mesh.DualQuaternion {
		heaviest := d.layoutTable("heaviest", func(table *table, tile *plan.Tile) {
			for w := range tile.Warps {
				d.eachVertex(func(c, v int) { table.ints(d.matrixOffset(tile, tile.Warps[w].Heaviest[c][v])) })
			}
		})
		s.heaviest = slices.Concat(d.perVertex(ptx.U32, d.Index(heaviest, t.warp, d.warpBytes(1)), 1)...)
	}
	return s
}

func (d *deformer) loadSlot(all ptx.Address, k ptx.Value) slot {
	at := d.Index(all, k, d.slotBytes())
	return slot{
		offset:  d.read(ptx.U32, 1, d.Index(at.Plus(d.warpBytes(1)), d.cluster, 4))[0],
		weights: slices.Concat(d.perVertex(ptx.F32, at, 1)...),
	}
}
