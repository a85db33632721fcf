package emu

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/meshexport/meshexport/ptx"
)

// MaxAlloc is the size of the largest allocation, in bytes.
const MaxAlloc int64 = 16 << 30

// Errors that a caller may need to tell apart, with [errors.Is].
var (
	ErrOutOfMemory   = errors.New("out of memory")
	ErrUninitialised = errors.New("uninitialised")
)

// The address space. A program's own memory lies below heapBase, so a host's pointer is never
// valid. Generic addresses of shared and local memory lie in windows above the heap.
const (
	heapBase     = 1 << 48
	sharedWindow = 0x7e << 56
	localWindow  = 0x7f << 56
	windowSize   = 1 << 24
)

// Machine is an emulated GPU: its global memory, textures and surfaces.
// It is safe for concurrent use, and so is everything loaded into it.
type Machine struct {
	mu      sync.RWMutex
	regions memoryMap // only appended to or replaced, so that a launch can keep a snapshot
	heapTop uint64
	images  map[uint64]*image
	handles uint64

	launches atomic.Uint64
	atomics  sync.Mutex // held during each atomic or volatile access to global memory, and each to a surface
}

// New returns a machine with nothing in its memory.
func New() *Machine {
	return &Machine{heapTop: heapBase, images: map[uint64]*image{}}
}

func (m *Machine) snapshot() memoryMap {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.regions
}

// Alloc reserves size uninitialised bytes of global memory, aligned to 256. Allocations lie
// gigabytes apart and addresses are never used again, so overruns and stale pointers are caught.
func (m *Machine) Alloc(size int) (uint64, error) {
	if size < 0 || int64(size) > MaxAlloc {
		return 0, fmt.Errorf("%w: %d bytes asked for, but an allocation may have at most %d", ErrOutOfMemory, size, MaxAlloc)
	}
	return m.place(blankRegion(ptx.Global, size), 256), nil
}

// place gives r an address just below a multiple of 4 GiB, where 32-bit pointer sums go wrong.
func (m *Machine) place(r *region, align int) uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	r.base = (m.heapTop>>32+2)<<32 - uint64(max(align, 256))
	m.heapTop = r.base + uint64(len(r.data))
	m.regions = append(m.regions, r)
	return r.base
}

// Free releases the allocation that starts at addr.
func (m *Machine) Free(addr uint64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := m.regions.after(addr)
	if i == 0 || m.regions[i-1].base != addr {
		return fmt.Errorf("cannot free %#x: no allocation starts there", addr)
	}
	m.regions = slices.Concat(m.regions[:i-1], m.regions[i:])
	return nil
}

// Write copies src to global memory at addr.
func (m *Machine) Write(addr uint64, src []byte) error {
	if len(src) == 0 {
		return nil
	}
	r, err := m.snapshot().find(addr, uint64(len(src)))
	if err != nil {
		return err
	}
	if len(src) == len(r.data) {
		copy(r.data, src)
		r.full.Store(true)
	} else {
		r.store(addr, src)
	}
	return nil
}

// Read fills dst from global memory at addr. If some of those bytes were never written, it still
// fills dst, with zeros for them, and returns an error that wraps [ErrUninitialised].
func (m *Machine) Read(addr uint64, dst []byte) error {
	if len(dst) == 0 {
		return nil
	}
	r, err := m.snapshot().find(addr, uint64(len(dst)))
	if err != nil {
		return err
	}
	data, err := r.load(addr, uint64(len(dst)))
	copy(dst, data)
	return err
}
