package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Array is an array as NumPy stores it.
type Array struct {
	DType   string // a byte order, a kind and a size, such as "<f4"
	Shape   []int  // empty for a scalar
	Fortran bool   // the first index varies fastest
	Data    []byte
}

// Parse reads a .npy file of any version. The array shares the file's memory.
func Parse(file []byte) (*Array, error) {
	if !bytes.HasPrefix(file, []byte(magic)) || len(file) < 12 {
		return nil, errors.New("not a .npy file")
	}
	start, size := 10, int64(binary.LittleEndian.Uint16(file[8:]))
	if file[6] > 1 {
		start, size = 12, int64(binary.LittleEndian.Uint32(file[8:]))
	}
	if size > int64(len(file)-start) {
		return nil, errors.New("the .npy header is truncated")
	}
	header := string(file[start : start+int(size)])
	a := &Array{
		DType:   strings.Trim(field(header, "descr", ",}"), `'"`),
		Fortran: field(header, "fortran_order", ",}") == "True",
		Data:    file[start+int(size):],
	}
	tuple, ok := strings.CutPrefix(field(header, "shape", ")"), "(")
	if !ok {
		return nil, errors.New("the .npy header has no shape")
	}
	for _, word := range strings.FieldsFunc(tuple, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // Python 2 wrote long integers so
		if err != nil || n < 0 {
			return nil, fmt.Errorf("the .npy header has the size %q in its shape", word)
		}
		a.Shape = append(a.Shape, n)
	}
	return a, nil
}

// field returns the text of a header's value, up to any of the characters in stop.
func field(header, key, stop string) string {
	_, rest, _ := strings.Cut(strings.ReplaceAll(header, `"`, "'"), "'"+key+"'")
	_, rest, _ = strings.Cut(rest, ":")
	if end := strings.IndexAny(rest, stop); end >= 0 {
		rest = rest[:end]
	}
	return strings.TrimSpace(rest)
}
