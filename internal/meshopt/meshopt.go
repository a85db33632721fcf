// Package meshopt decodes the buffer views of the glTF extensions EXT_meshopt_compression and
// KHR_meshopt_compression.
package meshopt

import (
	"errors"
	"fmt"

	"github.com/meshexport/meshexport/internal/pages"
)

// View describes a compressed buffer view. Its fields are the extension's JSON properties.
type View struct {
	Mode       string // ATTRIBUTES, TRIANGLES or INDICES
	Filter     string // empty, NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR
	Count      int
	ByteStride int
}

// maxRatio bounds what a byte of any stream can decode to: at best, one control byte stands for
// four bytes of each of a block's elements.
const maxRatio = 4 * maxBlockElements

var (
	errShort = errors.New("the data ends early")
	errLong  = errors.New("data is left over after the last element")
)

// Decode returns the view's Count × ByteStride bytes. It allocates nothing for a count that src is
// too short to hold, and is safe for concurrent use.
func Decode(src []byte, v View) ([]byte, error) {
	dst, err := decode(src, v)
	if err != nil {
		return nil, fmt.Errorf("meshopt compression: %w", err)
	}
	return dst, nil
}

func decode(src []byte, v View) ([]byte, error) {
	codec, err := v.codec()
	if err != nil {
		return nil, err
	}
	filter, err := v.filter()
	if err != nil {
		return nil, err
	}
	if len(src) == 0 || v.Count < 0 || v.Count > len(src)*maxRatio/v.ByteStride {
		return nil, fmt.Errorf("%d bytes cannot hold %d elements", len(src), v.Count)
	}
	if src[0]&^1 != codec.header {
		return nil, fmt.Errorf("the data starts with %#02x, but mode %s starts with %#02x or %#02x",
			src[0], v.Mode, codec.header, codec.header+1)
	}
	dst := pages.Make[byte](v.Count * v.ByteStride)
	if err := codec.decode(dst, src[1:], v.ByteStride, int(src[0]&1)); err != nil {
		return nil, err
	}
	if filter != nil {
		filter(dst)
	}
	return dst, nil
}

// codec is one mode. Its stream starts with header plus a version, 0 or 1.
type codec struct {
	header byte
	decode func(dst, src []byte, stride, version int) error
}

func (v View) codec() (codec, error) {
	switch {
	case v.Mode == "ATTRIBUTES":
		if v.ByteStride <= 0 || v.ByteStride > maxStride || v.ByteStride%4 != 0 {
			return codec{}, fmt.Errorf("byteStride is %d, but must be a multiple of 4 up to %d", v.ByteStride, maxStride)
		}
		return codec{0xa0, decodeAttributes}, nil
	case v.Mode != "TRIANGLES" && v.Mode != "INDICES":
		return codec{}, fmt.Errorf("mode %q is not ATTRIBUTES, TRIANGLES or INDICES", v.Mode)
	case v.ByteStride != 2 && v.ByteStride != 4:
		return codec{}, fmt.Errorf("byteStride is %d, but an index has 2 or 4 bytes", v.ByteStride)
	case v.Mode == "INDICES":
		return codec{0xd0, decodeIndices}, nil
	case v.Count%3 != 0:
		return codec{}, fmt.Errorf("count is %d, but triangles need a multiple of 3", v.Count)
	}
	return codec{0xe0, decodeTriangles}, nil
}

// filter returns the step that finishes decoded elements in place, or nil if there is none.
func (v View) filter() (func([]byte), error) {
	var byStride map[int]func([]byte)
	switch v.Filter {
	case "", "NONE":
		return nil, nil
	case "OCTAHEDRAL":
		byStride = map[int]func([]byte){4: each8(octahedral), 8: each16(octahedral)}
	case "QUATERNION":
		byStride = map[int]func([]byte){8: each16(quaternion)}
	case "COLOR":
		byStride = map[int]func([]byte){4: each8(color), 8: each16(color)}
	case "EXPONENTIAL":
		byStride = map[int]func([]byte){v.ByteStride: exponential}
	default:
		return nil, fmt.Errorf("filter %q is not NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR", v.Filter)
	}
	if v.Mode != "ATTRIBUTES" || byStride[v.ByteStride] == nil {
		return nil, fmt.Errorf("filter %s does not apply to mode %s with byteStride %d", v.Filter, v.Mode, v.ByteStride)
	}
	return byStride[v.ByteStride], nil
}
