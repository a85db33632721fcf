package emu

import (
	"fmt"

	"github.com/meshexport/meshexport/ptx"
)

// strength returns the strong flag for an access that may meet another without a race.
func strength(form *ptx.Form) stamp {
	if form.Op == ptx.OpAtom || form.Op == ptx.OpRed || form.Which(ptx.Volatile, ptx.Relaxed, ptx.Acquire, ptx.Release) != 0 {
		return strong
	}
	return 0
}

// accessing sets the step's action. Strong accesses to global memory take turns with those of other
// blocks, and a strong read is a sign that the warp may be waiting for another.
func (d *decoder) accessing(form *ptx.Form, run func(w *warp, active mask)) {
	if d.step.run = run; strength(form) == 0 {
		return
	}
	releases, polls := form.Which(ptx.Release, ptx.AcqRel) != 0, int(bit(len(form.Dst) > 0))
	d.step.run = func(w *warp, active mask) {
		if form.Space != ptx.Shared {
			w.kernel.module.machine.atomics.Lock()
			defer w.kernel.module.machine.atomics.Unlock()
		}
		if releases {
			w.shared.fence(w.index)
		}
		w.polls += polls
		run(w, active)
	}
}

// fetch returns the bytes at a lane's place, which stay valid until they are next written.
func (w *warp) fetch(p *places, lane int, size uint64, flags stamp) []byte {
	addr := p.addr[lane]
	if p.shared.has(lane) {
		_, err := w.shared.load(addr, size, stamp(w.thread(lane))|flags)
		w.check(lane, err)
		return w.shared.data[addr:][:size]
	}
	data, err := p.regionOf(lane).load(addr, size)
	w.check(lane, err)
	return data
}

// deposit writes to a lane's place.
func (w *warp) deposit(p *places, lane int, data []byte, flags stamp) {
	if p.shared.has(lane) {
		w.check(lane, w.shared.store(p.addr[lane], data, stamp(w.thread(lane))|flags))
	} else if r := p.regionOf(lane); r.space == ptx.Const {
		w.fail(lane, fmt.Errorf("the address is in const memory, which cannot be written: %v", r))
	} else {
		r.store(p.addr[lane], data)
	}
}

func (d *decoder) load(in *ptx.Instr) {
	from, unpack, size, flags := d.address(in, 0), d.unpacker(in), accessSize(in.Form), strength(in.Form)
	// Where every lane reads the same bytes and no history is kept, one lane can read for all.
	shareable := from.space == ptx.Param || from.space == ptx.Const || from.space == ptx.Global
	d.accessing(in.Form, func(w *warp, active mask) {
		readers := active
		if shareable && (from.base.constant != nil || w.read(from.base).same(active)) {
			readers = active & -active
		}
		p := w.locate(from, size, readers)
		w.loadShared(p, size, flags)
		if r := p.recent; p.together && r.surelyWritten(p.low, p.high+size) {
			w.payload.gather(r.data, r.base, &p.addr, readers, size)
		} else {
			for lane := range (readers &^ p.shared).all {
				w.payload.take(lane, w.fetch(p, lane, size, flags))
			}
		}
		for i := uint64(0); readers != active && 8*i < size; i++ {
			w.payload.words[i].fill(w.payload.words[i][readers.first()], allLanes)
		}
		unpack(w, active)
	})
}

// loadShared fills the payload of the lanes that point into shared memory. Neighbours often read
// the same bytes. If those were written before the last barrier, a third reader adds nothing to
// their history, and is left out of it.
func (w *warp) loadShared(p *places, size uint64, flags stamp) {
	var last uint64
	readers := 0
	for lane := range p.shared.all {
		addr := p.addr[lane]
		if addr != last {
			last, readers = addr, 0
		}
		if readers < 2 {
			settled, err := w.shared.load(addr, size, stamp(w.thread(lane))|flags)
			w.check(lane, err)
			readers += int(bit(settled))
		}
	}
	w.payload.gather(w.shared.data, 0, &p.addr, p.shared, size)
}

func (d *decoder) store(in *ptx.Instr) {
	to, pack, size, flags := d.address(in, 0), d.packer(in.Form.Type(), in.Src[1:]), accessSize(in.Form), strength(in.Form)
	d.accessing(in.Form, func(w *warp, active mask) {
		p := w.locate(to, size, active)
		pack(w)
		done := w.shared.claim(&p.addr, p.shared, size, stamp(w.thread(0))|flags)
		w.payload.scatter(w.shared.data, &p.addr, done, size)
		for lane := range (active &^ done).all {
			w.deposit(p, lane, w.payload.give(lane, size), flags)
		}
	})
}

// prefetch does nothing, wherever it points.
func (d *decoder) prefetch(in *ptx.Instr) {
	d.address(in, 0)
	d.step.run = func(*warp, mask) {}
}

// atomic decodes atom and red. Lanes take their turns in order.
func (d *decoder) atomic(in *ptx.Instr) {
	at, src, dst := d.address(in, 0), append(d.sources(in.Src[1:]), d.constant(0)), d.destinations(in.Dst)
	size, update := accessSize(in.Form), reduction(in.Form)
	d.accessing(in.Form, func(w *warp, active mask) {
		p := w.locate(at, size, active)
		if other := active &^ (p.shared | p.global); other != 0 {
			w.fail(other.first(), fmt.Errorf("the address is in %v memory, but must be in global or shared", p.region[other.first()].space))
		}
		for lane := range active.all {
			old := element(w.fetch(p, lane, size, strong))
			w.payload.words[0][lane] = update(old, w.read(src[0])[lane], w.read(src[1])[lane], bit(p.global.has(lane)))
			w.deposit(p, lane, w.payload.give(lane, size), strong)
			for _, r := range dst {
				w.registers[r][lane] = old
			}
		}
	})
}

// reduction returns the operation of an atom, red, redux or sured. Its arguments are the old value,
// the instruction's sources, and whether it acts on global memory, where f32 sums flush subnormals.
func reduction(form *ptx.Form) scalar {
	t := form.Type()
	sign := signFlip(t)
	switch form.Reduction() {
	case ptx.Min:
		return func(old, b, _, _ uint64) uint64 { return min(old^sign, b^sign) ^ sign }
	case ptx.Max:
		return func(old, b, _, _ uint64) uint64 { return max(old^sign, b^sign) ^ sign }
	case ptx.And:
		return func(old, b, _, _ uint64) uint64 { return old & b }
	case ptx.Or:
		return func(old, b, _, _ uint64) uint64 { return old | b }
	case ptx.Xor:
		return func(old, b, _, _ uint64) uint64 { return old ^ b }
	case ptx.Inc:
		return func(old, b, _, _ uint64) uint64 { return (old + 1) * bit(old < b) }
	case ptx.Dec:
		return func(old, b, _, _ uint64) uint64 { return min(old-1, b) }
	case ptx.Exch:
		return func(_, b, _, _ uint64) uint64 { return b }
	case ptx.CAS:
		return func(old, b, c, _ uint64) uint64 { return old ^ (old^c)*bit(old == b) }
	}
	if !t.IsFloat() {
		return func(old, b, _, _ uint64) uint64 { return old + b }
	}
	f := formatOf(t)
	return func(old, b, _, global uint64) uint64 {
		if f == f32 && global != 0 {
			return f.flush(fromF32(asF32(f.flush(old)) + asF32(f.flush(b))))
		}
		return f.round(f.value(old)+f.value(b), toNearest)
	}
}
