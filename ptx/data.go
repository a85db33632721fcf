package ptx

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// An initialiser is the bulk of a module's text, so it has a fast path of its own.
// It is written in the widest words that divide it, which makes it shortest and
// gives ptxas the fewest tokens.
const (
	wordsPerLine = 16
	dataOpen     = " = {"
	dataClose    = "}"
)

// wordSize returns the size in bytes of the elements in which the variable prints.
func (v *Variable) wordSize() int {
	switch {
	case v.Type != 0:
		return v.Size
	case v.Data == nil:
		return 1
	}
	return 1 << bits.TrailingZeros(uint(v.Size|v.Align|8))
}

func readWord(data []byte, size int) uint64 {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data) & (^uint64(0) >> (64 - 8*size))
	}
	var word [8]byte
	copy(word[:], data[:size])
	return binary.LittleEndian.Uint64(word[:])
}

// writeData writes the initialiser, if there is one.
func (v *Variable) writeData(out *output) {
	if v.Data == nil {
		return
	}
	if v.Type != 0 {
		out.text = v.appendScalarData(out.text)
		return
	}
	size := v.wordSize()
	out.text = append(out.text, dataOpen...)
	for line := range slices.Chunk(v.Data, wordsPerLine*size) {
		if out.flush(chunkSize); out.err != nil {
			return
		}
		out.text = appendLine(out.text, line, size)
	}
	lastComma := len(out.text) - 1
	out.text = append(out.text[:lastComma], dataClose...)
}

// appendLine starts a line, and appends each word of data and a comma.
func appendLine(text, data []byte, size int) []byte {
	text = append(text, '\n')
	for ; len(data) > 0; data = data[size:] {
		if word := readWord(data, size); word < 10 {
			text = append(text, '0'+byte(word), ',')
		} else {
			text = append(appendHex(append(text, '0', 'x'), word, hexDigits(word)), ',')
		}
	}
	return text
}

func (v *Variable) appendScalarData(text []byte) []byte {
	return appendConstant(append(text, " = "...), v.Type.movable().Bits(readWord(v.Data, v.Size)))
}

// dataSize returns the number of bytes that writeData writes.
func (v *Variable) dataSize() int64 {
	switch {
	case v.Data == nil:
		return 0
	case v.Type != 0:
		return int64(len(v.appendScalarData(nil)))
	}
	size := v.wordSize()
	words := int64(len(v.Data) / size)
	lines, commas := (words+wordsPerLine-1)/wordsPerLine, words-1
	total := int64(len(dataOpen)+len(dataClose)) + lines + commas
	for data := v.Data; len(data) >= size; data = data[size:] {
		if word := readWord(data, size); word < 10 {
			total++
		} else {
			total += int64(len("0x") + hexDigits(word))
		}
	}
	return total
}
