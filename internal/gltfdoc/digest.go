package gltfdoc

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// Digest stands for the contents of a slice. That of an empty slice is zero.
type Digest uint64

// DigestOf returns the digest of a slice of plain numbers.
func DigestOf[T any](s []T) Digest {
	if len(s) == 0 {
		return 0
	}
	return Digest(xxhash.Sum64(Cast[byte](s)))
}

// memory holds a document's buffers in order of address.
type memory [][]byte

func address[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }

func (doc *Document) memory() memory {
	mem := make(memory, len(doc.Buffers))
	for i, b := range doc.Buffers {
		mem[i] = b.Data
	}
	slices.SortFunc(mem, func(a, b []byte) int { return cmp.Compare(address(a), address(b)) })
	return mem
}

// digest also stands for the address of a slice that lies in a buffer. A copy of such a slice must
// count as an edit, since the buffer may have been written to after the copy was made.
func digest[T any](mem memory, s []T) Digest {
	if len(s) == 0 {
		return 0
	}
	at := address(s)
	i := sort.Search(len(mem), func(i int) bool { return address(mem[i]) > at }) - 1
	if i >= 0 && at-address(mem[i]) < uintptr(len(mem[i])) {
		return DigestOf(s) ^ Digest(at)
	}
	return DigestOf(s)
}

func digestPair[A, B any](mem memory, a []A, b []B) Digest {
	return Digest(bits.RotateLeft64(uint64(digest(mem, a)), 1)) ^ digest(mem, b)
}
