package npy

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/x448/float16"

	"github.com/meshexport/meshexport/internal/pages"
)

type number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Values converts an array of booleans, integers or floats to T, in C order.
func Values[T number](a *Array) ([]T, error) {
	convert := converter[T](a.DType)
	if convert == nil {
		return nil, fmt.Errorf("the array has the type %q, which is not a plain number", a.DType)
	}
	values, err := convert(a)
	if err != nil || !a.Fortran {
		return values, err
	}
	ordered := make([]T, len(values))
	for i := range ordered {
		ordered[i] = values[fortranIndex(i, a.Shape)]
	}
	return ordered, nil
}

// converter returns the function that reads elements of a type, or nil.
func converter[T number](dtype string) func(*Array) ([]T, error) {
	switch strings.TrimLeft(dtype, "<>|=") {
	case "b1", "u1":
		return convert[uint8, T]
	case "u2":
		return convert[uint16, T]
	case "u4":
		return convert[uint32, T]
	case "u8":
		return convert[uint64, T]
	case "i1":
		return convert[int8, T]
	case "i2":
		return convert[int16, T]
	case "i4":
		return convert[int32, T]
	case "i8":
		return convert[int64, T]
	case "f2":
		return convertHalves[T]
	case "f4":
		return convert[float32, T]
	case "f8":
		return convert[float64, T]
	}
	return nil
}

// convert reads elements of the type Stored, in the file's order. They pass through a block, since
// the file's need not be aligned.
func convert[Stored, T number](a *Array) ([]T, error) {
	var block [1024]Stored
	raw, size := bytesOf(block[:]), int(unsafe.Sizeof(block[0]))
	count := 1.0 // a float cannot wrap around
	for _, n := range a.Shape {
		count *= float64(n)
	}
	if !(count >= 0 && count <= float64(len(a.Data)/size)) {
		return nil, fmt.Errorf("the array is truncated: %d bytes cannot hold the shape %v of %q", len(a.Data), a.Shape, a.DType)
	}
	values, data := pages.Make[T](int(count)), a.Data
	for some := range slices.Chunk(values, len(block)) {
		data = data[copy(raw, data):]
		if strings.HasPrefix(a.DType, ">") == littleEndian {
			for element := range slices.Chunk(raw, size) {
				slices.Reverse(element)
			}
		}
		for i := range some {
			some[i] = T(block[i])
		}
	}
	return values, nil
}

func convertHalves[T number](a *Array) ([]T, error) {
	halves, err := convert[float16.Float16, float16.Float16](a)
	values := make([]T, len(halves))
	for i, half := range halves {
		values[i] = T(half.Float32())
	}
	return values, err
}

// fortranIndex returns where Fortran order keeps the element that C order keeps at i.
func fortranIndex(i int, shape []int) (at int) {
	for axis := len(shape) - 1; axis >= 0; axis-- {
		at = at*shape[axis] + i%shape[axis]
		i /= shape[axis]
	}
	return at
}
