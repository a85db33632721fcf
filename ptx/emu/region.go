package emu

import (
	"bytes"
	"fmt"
	"sort"
	"sync/atomic"

	"github.com/meshexport/meshexport/ptx"
)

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
