package emu

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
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
	regions memoryMap // replaced on each change, so that a launch can keep a snapshot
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

// region is one allocation.
type region struct {
	base    uint64
	data    []byte
	written []byte      // not zero for each byte of data that has been written
	full    atomic.Bool // every byte has been, whatever written says
	name    string      // the variable that lives here, if any
	space   ptx.Space
}

// blankRegion returns memory that nothing has written.
func blankRegion(space ptx.Space, size int) *region {
	return &region{space: space, data: make([]byte, size), written: make([]byte, size)}
}

// fullRegion returns memory that holds data, which it keeps.
func fullRegion(space ptx.Space, name string, data []byte) *region {
	r := &region{space: space, name: name, data: data}
	r.full.Store(true)
	return r
}

func fits(offset, size uint64, length int) bool {
	return offset <= uint64(length) && size <= uint64(length)-offset
}

func (r *region) holds(addr, size uint64) bool { return fits(addr-r.base, size, len(r.data)) }

func (r *region) String() string {
	if r.space == ptx.Local {
		return "the warp's local memory"
	}
	if r.name != "" {
		return fmt.Sprintf("the %d bytes of %s", len(r.data), r.name)
	}
	return fmt.Sprintf("the %d bytes allocated at %#x", len(r.data), r.base)
}

// load returns size bytes at addr, which r must hold, and an error if any was never written.
func (r *region) load(addr, size uint64) ([]byte, error) {
	offset := addr - r.base
	data := r.data[offset : offset+size]
	if !r.full.Load() {
		if i := bytes.IndexByte(r.written[offset:offset+size], 0); i >= 0 {
			return data, fmt.Errorf("%w read: nothing has written byte %d of %v", ErrUninitialised, offset+uint64(i), r)
		}
	}
	return data, nil
}

// surelyWritten reports whether every byte from start up to end, which r must hold, has been
// written. It gives up on a long span, of which a warp reads only a little.
func (r *region) surelyWritten(start, end uint64) bool {
	const longest = 4096
	return r.full.Load() || end-start <= longest && bytes.IndexByte(r.written[start-r.base:end-r.base], 0) < 0
}

// store writes src at addr, which r must hold. Blocks may store the same bytes to one address at
// once, as they may on a GPU, so Go's race detector is told to look away. It would still see a copy.
//
//go:norace
func (r *region) store(addr uint64, src []byte) {
	data, marks := r.data[addr-r.base:][:len(src)], []byte(nil)
	if !r.full.Load() {
		marks = r.written[addr-r.base:][:len(src)]
	}
	i := 0
	for ; i+4 <= len(src); i += 4 {
		*(*[4]byte)(data[i:]) = [4]byte(src[i:])
		if marks != nil {
			*(*[4]byte)(marks[i:]) = [4]byte{1, 1, 1, 1}
		}
	}
	for ; i < len(src); i++ {
		if data[i] = src[i]; marks != nil {
			marks[i] = 1
		}
	}
}

// memoryMap lists regions by address.
type memoryMap []*region

// after returns the index of the first region that starts above addr.
func (mm memoryMap) after(addr uint64) int {
	return sort.Search(len(mm), func(i int) bool { return mm[i].base > addr })
}

// find returns the region that holds size bytes at addr, or says how they miss the nearest.
func (mm memoryMap) find(addr, size uint64) (*region, error) {
	i := mm.after(addr)
	if i > 0 && mm[i-1].holds(addr, size) {
		return mm[i-1], nil
	}
	const near = 1 << 31
	switch {
	case i > 0 && addr-mm[i-1].base < uint64(len(mm[i-1].data))+near:
		return nil, fmt.Errorf("out of bounds: %d bytes at offset %d of %v", size, addr-mm[i-1].base, mm[i-1])
	case i < len(mm) && mm[i].base-addr < near:
		return nil, fmt.Errorf("out of bounds: %d bytes at offset -%d of %v", size, mm[i].base-addr, mm[i])
	}
	return nil, fmt.Errorf("out of bounds: no allocation holds address %#x", addr)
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
	m.regions = append(slices.Clip(m.regions), r)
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
