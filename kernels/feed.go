package kernels

import (
	"fmt"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/ptx"
)

const (
	// ringSize is how many passes have their matrices in shared memory, or on the way there.
	ringSize = 4

	// mostHeld is the most elements that a thread copies for each instance.
	mostHeld = 4
)

// feed is the elements of each instance's input that a tile needs: its matrices, or its weights.
// They are copied into shared memory ahead of time, so that a block does not wait for global memory
// inside its loop. Each thread copies a few elements for its own instances, and holds their offsets.
type feed struct {
	*deformer
	offsets []ptx.Value // negative where there is none
}

func (d *deformer) newFeed(t *tile, name string, most, bytes int, elements func(tile int) []int32) feed {
	lists := d.g.table(name+"_"+d.name, func(t *table) {
		for tile := range d.Tiles {
			own := elements(tile)
			for k := range roundUp(most, d.team(), 0) {
				if k < len(own) {
					t.ints(int(own[k]) * bytes)
				} else {
					t.ints(-1)
				}
			}
		}
	})
	held := ceilDiv(most, d.team())
	at := d.Index(lists, d.Mad(t.index, ptx.Int(held*d.team()), d.ownCluster()), 4)
	return feed{d, each(held, func(k int) ptx.Value { return d.read(ptx.S32, 1, at.Plus(4*k*d.team()))[0] })}
}

// each runs body for the thread's elements, with their offsets in the input and their addresses in
// an array in shared memory.
func (f feed) each(wanted ptx.Value, array ptx.Address, pitch int, body func(offset ptx.Value, to ptx.Address)) {
	own := f.Index(array, f.ownCluster(), pitch)
	for k, offset := range f.offsets {
		f.If(f.And(wanted, f.GreaterEqual(offset, ptx.Int(0))), func() {
			body(f.Bitcast(ptx.U32, offset), own.Plus(k*f.team()*pitch))
		})
	}
}

// ring holds a tile's matrices for ringSize passes, unless the layout reads them where they lie.
type ring struct {
	feed
	own   ptx.Address // the lane's row in the first pass
	pitch int
}

// ringPitch returns the bytes between instances. It puts a cluster's lanes in different banks.
func (g *generator) ringPitch(binds int) int {
	return roundUp(binds*g.matrixRows()*rowBytes, lineBytes, lineBytes/plan.Lanes)
}

func (g *generator) ringBytes(binds int) int { return ringSize * plan.Lanes * g.ringPitch(binds) }

func (d *deformer) newRing(t *tile) *ring {
	if !d.Staged {
		return &ring{feed: feed{deformer: d}}
	}
	most := d.MostBinds()
	r := &ring{pitch: d.g.ringPitch(most)}
	r.feed = d.newFeed(t, "binds", most, d.g.matrixRows()*rowBytes, func(tile int) []int32 { return d.Tiles[tile].Binds })
	r.own = d.Index(d.allocate(d.g.ringBytes(most)), d.lane, r.pitch)
	return r
}

func (r *ring) source(first ptx.Value, pass int) ptx.Address {
	return r.share(r.g.matrixBuffer(), r.instance(first, pass))
}

// view returns the address of the thread's matrices in a pass of a chunk.
func (r *ring) view(first ptx.Value, pass int) ptx.Address {
	if !r.Staged {
		return r.source(first, pass)
	}
	return r.own.Plus(pass % ringSize * plan.Lanes * r.pitch)
}

// fetch starts to copy the matrices for a pass of a chunk, if there is one.
func (r *ring) fetch(first ptx.Value, pass int) {
	if !r.Staged {
		return
	}
	r.each(r.hasPass(first, pass), r.view(first, pass), r.g.matrixRows()*rowBytes, func(offset ptx.Value, to ptx.Address) {
		from := r.Index(r.source(first, pass), offset, 1)
		for row := range r.g.matrixRows() {
			r.copyIn(to.Plus(row*rowBytes), from.Plus(row*rowBytes), rowBytes)
		}
	})
}

// prime fetches the passes that a chunk needs in hand at its start, each as a group.
func (r *ring) prime(first ptx.Value) {
	for pass := range ringSize - 1 {
		r.fetch(first, pass)
		r.commitCopies()
	}
}

// weightPitch is the bytes between targets among staged weights. A target has a word for each lane,
// with its weights in the four passes, and one more to move the next target to other banks.
const weightPitch = (plan.Lanes + 1) * wordBytes

// maxStagedTargets returns how many targets may move a tile, if their weights are to be staged.
func maxStagedTargets(s schedule) int { return min(mostHeld*s.team(), s.budget/5/weightPitch) }

// stagedWeights holds a tile's morph weights for one chunk.
type stagedWeights struct {
	feed
	at ptx.Address
}

func (d *deformer) newStagedWeights(t *tile, most int, targets func(tile int) []int32) *stagedWeights {
	return &stagedWeights{d.newFeed(t, fmt.Sprintf("targets%d", d.attribute), most, 4, targets), d.allocate(most * weightPitch)}
}

// fetch starts to copy the weights of a chunk, if there is one and the kernel stages any.
func (w *stagedWeights) fetch(first ptx.Value) {
	if w == nil {
		return
	}
	w.each(w.hasPass(first, 0), w.Index(w.at, w.lane, wordBytes), weightPitch, func(offset ptx.Value, to ptx.Address) {
		for pass := range w.passes {
			w.copyIn(to.Plus(4*pass), w.Index(w.weights(w.instance(first, pass)), offset, 1), 4)
		}
	})
}

// ownCluster returns the thread's cluster, counted through the block.
func (d *deformer) ownCluster() ptx.Value {
	cluster, _ := d.divMod(d.thread, plan.Lanes)
	return cluster
}
