package emu

import (
	"math/bits"
	"slices"
)

const (
	sectorSize = 32
	bankRow    = 128 // bytes across shared memory's banks
)

// sectors counts the sectors of global memory that some lanes' aligned accesses touch.
func sectors(addr *lanes, active mask) uint64 {
	if active == 0 {
		return 0
	}
	var seen lanes
	var n int
	var highest uint64
	for lane := range active.all {
		sector := addr[lane] / sectorSize
		if sector > highest || sector < highest && !slices.Contains(seen[:n], sector) {
			seen[n], highest = sector, max(highest, sector)
			n++
		}
	}
	return uint64(n)
}

// wavefronts counts the passes that shared memory needs for some lanes' aligned accesses. A pass
// reads one row of each bank, and serves no more lanes than could fill the banks.
func wavefronts(offset *lanes, active mask, size uint64) (passes uint64) {
	together := min(bankRow>>bits.TrailingZeros64(size), warpSize)
	for group := mask(ones(uint(together))); active != 0; active, group = active&^group, group<<together {
		passes += busiestBank(offset, active&group)
	}
	return passes
}

// busiestBank returns the most rows that one bank must read. Accesses of one size are aligned to
// it, so those that share any bank share their first.
func busiestBank(offset *lanes, active mask) (most uint64) {
	for ; active != 0; most++ {
		var busy uint32             // the banks that this pass reads
		var row [bankRow / 4]uint32 // and where
		for lane := range active.all {
			word := uint32(offset[lane] / 4)
			bank := word % (bankRow / 4)
			if busy&(1<<bank) == 0 {
				busy, row[bank] = busy|1<<bank, word
			}
			active &^= mask(bit(row[bank] == word)) << lane
		}
	}
	return most
}
