package emu

import (
	"fmt"

	"github.com/meshexport/meshexport/ptx"
)

// address is a decoded memory operand.
type address struct {
	space  ptx.Space
	base   operand
	offset uint64
	keep   uint64 // a 32-bit address wraps
}

func (d *decoder) address(in *ptx.Instr, index int) *address {
	v := in.Src[index]
	a := &address{space: in.Form.Src[index].Space, base: d.source(v), keep: ones(64)}
	if v.Kind() == ptx.KindRegister {
		a.offset, a.keep = uint64(v.Offset()), ones(width(v.Type()))
	}
	return a
}

// places is where each lane of a memory instruction points.
type places struct {
	addr      lanes  // in the lane's region, or an offset into shared memory
	low, high uint64 // the least and greatest of the addresses, as the instruction gave them
	shared    mask
	global    mask

	region   [warpSize]*region // for the lanes that are not in shared memory
	together bool              // every lane is in recent, and region is not filled in
	recent   *region           // the last that any lane hit, and so the likeliest to be hit next
}

func (p *places) regionOf(lane int) *region {
	if p.together {
		return p.recent
	}
	return p.region[lane]
}

// locate finds and checks the size bytes that each active lane addresses, and counts the traffic.
func (w *warp) locate(a *address, size uint64, active mask) *places {
	p := w.addressesOf(a, size, active)
	if !w.resolveTogether(p, a.space, active, size) {
		for lane := range active.all {
			w.resolve(p, a.space, lane, size)
		}
	}
	w.counts.Sectors += sectors(&p.addr, p.global)
	w.counts.Wavefronts += wavefronts(&p.addr, p.shared, size)
	return p
}

// addressesOf starts the places of an access, and checks their alignment.
func (w *warp) addressesOf(a *address, align uint64, active mask) *places {
	p, base, offset, keep := &w.places, w.read(a.base), a.offset, a.keep
	low, high, bits := ^uint64(0), uint64(0), uint64(0)
	for lane := range active.all {
		addr := (base[lane] + offset) & keep
		p.addr[lane], low, high, bits = addr, min(low, addr), max(high, addr), bits|addr
	}
	p.low, p.high, p.shared, p.global, p.together = low, high, 0, 0, false
	if bits&(align-1) == 0 {
		return p
	}
	for lane := range active.all {
		if p.addr[lane]&(align-1) != 0 {
			w.fail(lane, fmt.Errorf("misaligned: the %v address %#x is not a multiple of %d", a.space, p.addr[lane], align))
		}
	}
	return p
}

// resolveTogether resolves all of the lanes at once if they lie within shared memory or within one
// global allocation, as they nearly always do.
func (w *warp) resolveTogether(p *places, space ptx.Space, active mask, size uint64) bool {
	switch length := len(w.shared.data); {
	case space == ptx.Shared && p.low >= sharedBase && fits(p.high-sharedBase, size, length):
		for lane := range p.addr {
			p.addr[lane] -= sharedBase
		}
		p.shared = active
		return true
	case space == ptx.Global:
		if p.recent == nil || !p.recent.holds(p.low, size) {
			p.recent, _ = w.memory.find(p.low, size) // resolve reports a miss
		}
		if r := p.recent; r != nil && r.space == ptx.Global && r.holds(p.high, size) {
			p.global, p.together = active, true
			return true
		}
	}
	return false
}

// resolve finds the memory that holds one lane's bytes.
func (w *warp) resolve(p *places, space ptx.Space, lane int, size uint64) {
	addr := p.addr[lane]
	if space == ptx.Generic {
		space, addr = fromGeneric(addr)
	}
	switch space {
	case ptx.Shared:
		p.addr[lane], p.shared = addr-sharedBase, p.shared|1<<lane
		if !fits(p.addr[lane], size, len(w.shared.data)) {
			w.failBounds(lane, space, p.addr[lane], size, len(w.shared.data))
		}
	case ptx.Local:
		p.addr[lane], p.region[lane] = uint64(lane*w.kernel.localSize)+addr, w.local
		if !fits(addr, size, w.kernel.localSize) {
			w.failBounds(lane, space, addr, size, w.kernel.localSize)
		}
	case ptx.Param:
		p.region[lane] = w.params
		if !fits(addr, size, len(w.params.data)) {
			w.failBounds(lane, space, addr, size, len(w.params.data))
		}
	default:
		r := p.recent
		if r == nil || !r.holds(addr, size) {
			var err error
			r, err = w.memory.find(addr, size)
			w.check(lane, err)
			p.recent = r
		}
		if space != r.space && space != ptx.Generic {
			w.fail(lane, fmt.Errorf("the %v address %#x is in %v memory: %v", space, addr, r.space, r))
		}
		p.region[lane] = r
		p.global |= mask(bit(r.space == ptx.Global)) << lane
	}
}

func (w *warp) failBounds(lane int, space ptx.Space, offset, size uint64, length int) {
	w.fail(lane, fmt.Errorf("out of bounds: %d bytes at offset %d of the %d bytes of %v memory", size, int64(offset), length, space))
}

// fromGeneric returns the window that a generic address is in, and its address there. One that is
// in global or const memory stays generic.
func fromGeneric(addr uint64) (ptx.Space, uint64) {
	switch addr &^ (windowSize - 1) {
	case sharedWindow:
		return ptx.Shared, addr - sharedWindow
	case localWindow:
		return ptx.Local, addr - localWindow
	}
	return ptx.Generic, addr
}

// isSpace decodes isspacep.
func (d *decoder) isSpace(in *ptx.Instr) {
	src, dst := d.source(in.Src[0]), d.destination(in.Dst[0])
	d.step.run = func(w *warp, active mask) {
		for lane := range active.all {
			space, addr := fromGeneric(w.read(src)[lane])
			if space == ptx.Generic {
				space = ptx.Global
				if r, err := w.memory.find(addr, 0); err == nil {
					space = r.space
				}
			}
			w.registers[dst][lane] = bit(space == in.Form.Space)
		}
	}
}
