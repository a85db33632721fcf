package emu

import (
	"bytes"
	"fmt"
)

// sharedMemory is one block's shared memory, with the history that finding races needs.
type sharedMemory struct {
	order
	data  []byte
	cells []cell
	shift uint // a cell covers 1<<shift bytes: the kernel's narrowest access, up to a word
}

// cell is the history of a few bytes. Two readers are enough to find every race between barriers:
// if several warps have read, they are from different warps, and otherwise from different lanes.
type cell struct {
	write       stamp
	read, other stamp
	copies      uint32 // bulk copies that may still be reading
}

func newSharedMemory(size int, shift uint, warps int) sharedMemory {
	return sharedMemory{
		order: order{warps: make([]warpOrder, warps)},
		data:  make([]byte, size),
		cells: make([]cell, size>>shift),
		shift: shift,
	}
}

func (m *sharedMemory) span(addr, size uint64) []cell {
	return m.cells[addr>>(m.shift&3) : (addr+size)>>(m.shift&3)]
}

// load checks and records a read by an accessor: a thread, and perhaps the strong flag. It reports
// whether the bytes were all written before the last barrier, so that any thread may read them.
func (m *sharedMemory) load(addr, size uint64, by stamp) (settled bool, err error) {
	now, cells, settled := m.now|by, m.span(addr, size), true
	for i := range cells {
		c := &cells[i]
		if c.write < m.start || c.write >= m.barrier {
			if err := m.checkLoad(c, addr+uint64(i)<<m.shift, by); err != nil {
				return false, err
			}
			settled = false
		}
		m.noteRead(c, now)
	}
	return settled, nil
}

func (m *sharedMemory) checkLoad(c *cell, addr uint64, by stamp) error {
	switch {
	case c.write < m.start:
		return fmt.Errorf("%w read: nothing has written byte %d of shared memory", ErrUninitialised, addr)
	case c.write&by&strong != 0:
		m.acquire(c.write, by.thread())
	case c.write&(agreed|pending) != agreed && !m.before(c.write, by.thread()):
		return raceError("reads", addr, c.write, "wrote", by)
	}
	return nil
}

func (m *sharedMemory) noteRead(c *cell, now stamp) {
	const threadBits, warpBits = maxThreads - 1, maxThreads - warpSize
	last := c.read
	c.read = now
	if (last^now)&warpBits != 0 || (last^now)&threadBits != 0 && (c.other < m.barrier || (c.other^now)&warpBits == 0) {
		c.other = last
	}
}

// claim records writes by a warp's lanes, whose first thread is by, until one meets bytes that have
// been used since the last barrier. It returns the lanes before that one, which need no other check.
func (m *sharedMemory) claim(addr *lanes, active mask, size uint64, by stamp) (claimed mask) {
	now, barrier := m.now|by, m.barrier
	for lane := range active.all {
		cells := m.span(addr[lane], size)
		for i := range cells {
			if !cells[i].idleSince(barrier) {
				return claimed
			}
		}
		for i := range cells {
			cells[i].write = now + stamp(lane)
		}
		claimed |= 1 << lane
	}
	return claimed
}

func (c *cell) idleSince(barrier stamp) bool { return max(c.write, c.read) < barrier && c.copies == 0 }

// store checks, records and makes a write. The accessor may carry the strong or pending flag.
func (m *sharedMemory) store(addr uint64, src []byte, by stamp) error {
	now, cells := m.now|by, m.span(addr, uint64(len(src)))
	for i := range cells {
		c := &cells[i]
		if c.idleSince(m.barrier) {
			c.write = now
			continue
		}
		offset := uint64(i) << m.shift
		if err := m.storeSinceBarrier(c, addr+offset, src[offset:][:1<<m.shift], by); err != nil {
			return err
		}
	}
	copy(m.data[addr:], src)
	return nil
}

func (m *sharedMemory) storeSinceBarrier(c *cell, addr uint64, src []byte, by stamp) error {
	if c.copies > 0 {
		return fmt.Errorf("race: writes byte %d of shared memory while a bulk copy may be reading it; wait with cp.async.bulk.wait_group.read first", addr)
	}
	conflicts := func(s stamp) bool { return s&by&strong == 0 && !m.before(s, by.thread()) }
	if (conflicts(c.write) || c.write >= m.barrier && c.write&agreed != 0) && bytes.HasPrefix(m.data[addr:], src) {
		// The store changes nothing, but like a read it races with any that would.
		c.write |= agreed
		m.noteRead(c, m.now|stamp(by.thread())|agreed)
		return nil
	}
	if conflicts(c.write) {
		return raceError("writes", addr, c.write, "wrote", by)
	}
	for _, read := range [...]stamp{c.read, c.other} {
		if conflicts(read) && read&agreed != 0 {
			return raceError("writes", addr, read, "wrote", by)
		} else if conflicts(read) {
			return raceError("writes", addr, read, "read", by)
		}
	}
	c.write = m.now | by
	return nil
}

// land completes thread's cp.async.
func (m *sharedMemory) land(addr, size uint64, thread int) {
	cells := m.span(addr, size)
	for i := range cells {
		if c := &cells[i]; c.write >= pending {
			c.write = m.now | stamp(thread) | c.write&agreed
		}
	}
}

// beginBulkRead checks a bulk copy's source, and keeps it from being written until endBulkRead.
func (m *sharedMemory) beginBulkRead(addr, size uint64, thread int) error {
	if _, err := m.load(addr, size, stamp(thread)); err != nil {
		return err
	}
	cells := m.span(addr, size)
	for i := range cells {
		c := &cells[i]
		if !m.crossedProxy(c.write, thread) {
			return fmt.Errorf("race: copies byte %d of shared memory, which thread %d wrote, with no fence.proxy.async between",
				addr+uint64(i)<<m.shift, c.write.thread())
		}
		c.copies++
	}
	return nil
}

func (m *sharedMemory) endBulkRead(addr, size uint64, thread int) {
	cells := m.span(addr, size)
	for i := range cells {
		cells[i].copies--
		m.noteRead(&cells[i], m.now|stamp(thread))
	}
}

func raceError(does string, addr uint64, earlier stamp, did string, by stamp) error {
	if earlier >= pending {
		return fmt.Errorf("race: %s byte %d of shared memory before thread %d has waited for its cp.async there", does, addr, earlier.thread())
	}
	missing := "barrier"
	if earlier.warp() == by.warp() {
		missing = "bar.warp.sync or barrier"
	}
	return fmt.Errorf("race: %s byte %d of shared memory, which thread %d %s, with no %s between", does, addr, earlier.thread(), did, missing)
}
