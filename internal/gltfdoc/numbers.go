package gltfdoc

import (
	"unsafe"

	"github.com/qmuntal/gltf"

	"github.com/meshexport/meshexport/internal/pages"
)

// Number is a type that a model keeps an accessor's components in.
type Number interface{ float32 | uint32 | uint16 }

type component interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | float32
}

// Cast views a slice as one of another type, such as numbers as vectors or as bytes. The memory
// must suit To's alignment. Appending to the result never writes to it.
func Cast[To, From any](from []From) []To {
	if len(from) == 0 {
		return nil
	}
	length := uintptr(len(from)) * unsafe.Sizeof(from[0]) / unsafe.Sizeof(*new(To))
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), length)
}

// BytesOf views a string as bytes, which must not be written to.
func BytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// stringOf views bytes that will never change as a string.
func stringOf(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// unpackNumbers reads elements from the bytes that they span. If mayShare is set and the bytes are
// what is wanted already, it returns them in place.
func unpackNumbers[T Number](a *Elements, data []byte, stride int, mayShare bool) (numbers []T, shared bool) {
	switch a.ComponentType {
	case gltf.ComponentByte:
		return unpackAs[T, int8](a, data, stride, mayShare)
	case gltf.ComponentUbyte:
		return unpackAs[T, uint8](a, data, stride, mayShare)
	case gltf.ComponentShort:
		return unpackAs[T, int16](a, data, stride, mayShare)
	case gltf.ComponentUshort:
		return unpackAs[T, uint16](a, data, stride, mayShare)
	case gltf.ComponentUint:
		return unpackAs[T, uint32](a, data, stride, mayShare)
	}
	return unpackAs[T, float32](a, data, stride, mayShare)
}

func unpackAs[T Number, C component](a *Elements, data []byte, stride int, mayShare bool) (numbers []T, shared bool) {
	_, sameType := any(C(0)).(T)
	size := a.size()
	aligned := address(data)%unsafe.Sizeof(C(0)) == 0
	shared = stride == size && aligned && (mayShare || !sameType)
	var packed []C
	if shared {
		packed = Cast[C](data)
	} else {
		packed = pages.Make[C](a.Count * a.Width())
		CopyRows(Cast[byte](packed), size, data, stride, size)
	}
	if sameType {
		return Cast[T](packed), shared
	}
	return Convert[T](packed, a), false
}

// CopyRows copies a row of size bytes from each stride of src to each stride of dst.
func CopyRows(dst []byte, dstStride int, src []byte, srcStride, size int) {
	switch {
	case size == dstStride && size == srcStride:
		copy(dst, src)
	case size == 4:
		copyRows[[4]byte](dst, dstStride, src, srcStride)
	case size == 8:
		copyRows[[8]byte](dst, dstStride, src, srcStride)
	case size == 12:
		copyRows[[12]byte](dst, dstStride, src, srcStride)
	case size == 16:
		copyRows[[16]byte](dst, dstStride, src, srcStride)
	default:
		for to, from := 0, 0; from < len(src); to, from = to+dstStride, from+srcStride {
			copy(dst[to:to+size], src[from:from+size])
		}
	}
}

// copyRows saves a call for each row, which costs more than copying a short one.
func copyRows[Row [4]byte | [8]byte | [12]byte | [16]byte](dst []byte, dstStride int, src []byte, srcStride int) {
	for to, from := 0, 0; from < len(src); to, from = to+dstStride, from+srcStride {
		row := Row(src[from:])
		*(*Row)(unsafe.Pointer(&dst[to:][:len(row)][0])) = row
	}
}

// Convert turns an accessor's components into a model's numbers. Floats are normalised if the
// accessor says so. Integers drop any fraction, as in Draco's decoder, and a value out of their
// range becomes their largest, which no valid index is.
func Convert[T Number, C component](components []C, a *Elements) []T {
	numbers := pages.Make[T](len(components))
	switch out := any(numbers).(type) {
	case []float32:
		if !a.Normalized || a.ComponentType == gltf.ComponentFloat {
			for i, c := range components {
				out[i] = float32(c)
			}
			break
		}
		one := normalisedOne[a.ComponentType]
		for i, c := range components {
			if out[i] = float32(c) / one; out[i] < -1 {
				out[i] = -1
			}
		}
	case []uint32:
		saturate(out, components)
	case []uint16:
		saturate(out, components)
	}
	return numbers
}

var normalisedOne = [...]float32{
	gltf.ComponentByte: 127, gltf.ComponentUbyte: 255, gltf.ComponentShort: 32767,
	gltf.ComponentUshort: 65535, gltf.ComponentUint: 4294967295,
}

func saturate[T uint16 | uint32, C component](dst []T, src []C) {
	dst = dst[:len(src)]
	switch any(C(0)).(type) {
	case uint8, uint16: // which always fit
		for i, c := range src {
			dst[i] = T(c)
		}
		return
	}
	for i, c := range src {
		if dst[i] = T(c); !(c >= 0 && float64(c) < float64(^T(0))) {
			dst[i] = ^T(0)
		}
	}
}
