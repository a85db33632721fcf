package gltf

import (
	"github.com/meshexport/meshexport/importer/internal/text"
	"github.com/meshexport/meshexport/internal/gltfdoc"
)

// decodeFloats appends an array of numbers to dst.
func decodeFloats(d *decoder, dst []float32) []float32 {
	d.Array(func() {
		json := d.Text()
		line := text.Line(gltfdoc.BytesOf(json))
		x, err := line.Number()
		if err != nil {
			d.Expected(json, "a number")
		}
		dst = append(dst, float32(x))
	})
	return dst
}

// decodeVector fills dst from an array of exactly that many numbers.
func decodeVector(d *decoder, dst []float32) {
	if found := len(decodeFloats(d, dst[:0:len(dst)])); found != len(dst) {
		d.Fail("found %d numbers, expected %d", found, len(dst))
	}
}
