package emu

import "math/bits"

// lanes is a value in each lane of a warp: its bits, zero-extended. A predicate is 0 or 1.
type lanes [warpSize]uint64

// mask is a set of lanes.
type mask uint32

const allLanes = ^mask(0)

// all yields the lanes in m, lowest first. Masks are mostly dense, so stepping beats searching.
func (m mask) all(yield func(lane int) bool) {
	lane := m.first()
	for m >>= lane; m != 0; m, lane = m>>1, lane+1 {
		if m&1 != 0 && !yield(lane&(warpSize-1)) {
			return
		}
	}
}

func (m mask) first() int        { return bits.TrailingZeros32(uint32(m)) & (warpSize - 1) }
func (m mask) count() int        { return bits.OnesCount32(uint32(m)) }
func (m mask) has(lane int) bool { return m>>(lane&(warpSize-1))&1 != 0 }

// ballot returns the lanes in which a predicate is true.
func (v *lanes) ballot() mask {
	var m uint64
	for i := warpSize - 4; i >= 0; i -= 4 {
		m = m<<4 | v[i] | v[i+1]<<1 | v[i+2]<<2 | v[i+3]<<3
	}
	return mask(m)
}

// fill sets some lanes to x.
func (v *lanes) fill(x uint64, m mask) {
	if m == allLanes {
		for i := range v {
			v[i] = x
		}
		return
	}
	for lane := range m.all {
		v[lane] = x
	}
}

// assign copies some lanes of src.
func (v *lanes) assign(src *lanes, m mask) {
	if m == allLanes {
		*v = *src
		return
	}
	for lane := range m.all {
		v[lane] = src[lane]
	}
}

// ones returns a value whose n low bits are set.
func ones(n uint) uint64 { return 1<<n - 1 }

// signExtend reads the n low bits of x as a signed number.
func signExtend(x uint64, n uint) int64 { return int64(x) << ((64 - n) & 63) >> ((64 - n) & 63) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// same reports whether the lanes in m all hold one value.
func (v *lanes) same(m mask) bool {
	first := v[m.first()]
	for lane := range m.all {
		if v[lane] != first {
			return false
		}
	}
	return true
}
