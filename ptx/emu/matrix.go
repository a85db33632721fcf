package emu

import (
	"fmt"
	"math"
	"sync"

	"github.com/meshexport/meshexport/ptx"
)

// matrices holds mma's factors, each with k varying fastest.
type matrices struct {
	a [16][16]float64
	b [8][16]float64
}

// products returns the elements of a×b that a lane holds.
func (m *matrices) products(lane, depth int) (topLeft, topRight, bottomLeft, bottomRight float64) {
	top, bottom := m.a[lane/4][:depth], m.a[lane/4+8][:depth]
	left, right := m.b[lane%4*2][:depth], m.b[lane%4*2+1][:depth]
	for k := range top {
		topLeft += top[k] * left[k]
		topRight += top[k] * right[k]
		bottomLeft += bottom[k] * left[k]
		bottomRight += bottom[k] * right[k]
	}
	return topLeft, topRight, bottomLeft, bottomRight
}

// wholeWarp makes the step one that all 32 lanes must execute together.
func (d *decoder) wholeWarp(run func(w *warp)) {
	d.collective(d.constant(uint64(allLanes)), func(w *warp, active mask) {
		if active != allLanes {
			w.fail(active.first(), fmt.Errorf("it needs a whole warp, but only %d threads execute it", active.count()))
		}
		run(w)
	})
}

// multiplyMatrices decodes mma.sync. Each register holds a tile of 8 rows: lane/4 is the row, and
// lane%4 chooses the word in it. Tiles go down A, then across it.
func (d *decoder) multiplyMatrices(in *ptx.Instr) {
	src, dst := d.sources(in.Src), d.destinations(in.Dst)
	tiles := (len(src) - len(dst)) / 3 // along k
	a, b, c := src[:2*tiles], src[2*tiles:3*tiles], src[3*tiles:]
	unpack, perWord := tileUnpacker(formatOf(in.Form.Types[1]))
	depth := tiles * 4 * perWord
	d.wholeWarp(func(w *warp) {
		m := &w.matrix
		for i, o := range a {
			unpack(m.a[i%2*8:], i/2, w.read(o))
		}
		for i, o := range b {
			unpack(m.b[:], i, w.read(o))
		}
		sums := w.hold(c)
		for lane := range warpSize {
			topLeft, topRight, bottomLeft, bottomRight := m.products(lane, depth)
			for i, product := range [...]float64{topLeft, topRight, bottomLeft, bottomRight} {
				w.registers[dst[i]][lane] = truncateToF32(product + float64(asF32(sums[i][lane])))
			}
		}
	})
}

// The value of each f16 and each bf16.
var halves, brainHalves = valuesOf(f16), valuesOf(bf16)

func valuesOf(f format) func() *[1 << 16]float32 {
	return sync.OnceValue(func() *[1 << 16]float32 {
		values := new([1 << 16]float32)
		for bits := range values {
			values[bits] = float32(f.value(uint64(bits)))
		}
		return values
	})
}

// tileUnpacker returns the function that fills in one tile of some rows, and the elements in a word.
func tileUnpacker(f format) (unpack func(rows [][16]float64, tile int, words *lanes), perWord int) {
	if f == tf32 {
		return func(rows [][16]float64, tile int, words *lanes) {
			for lane, word := range words {
				rows[lane/4][tile*4+lane%4] = float64(asF32(word &^ ones(f32.fraction-tf32.fraction)))
			}
		}, 1
	}
	values := halves()
	if f == bf16 {
		values = brainHalves()
	}
	return func(rows [][16]float64, tile int, words *lanes) {
		for row := range 8 {
			to := (*[8]float64)(rows[row][tile*8:])
			for i, word := range (*[4]uint64)(words[4*row:]) {
				to[2*i], to[2*i+1] = float64(values[uint16(word)]), float64(values[uint16(word>>16)])
			}
		}
	}, 2
}

// truncateToF32 drops the 29 bits of a sum that an f32 lacks, as tensor cores do.
func truncateToF32(x float64) uint64 {
	return fromF32(float32(math.Float64frombits(math.Float64bits(x) >> 29 << 29)))
}

// loadMatrices decodes ldmatrix. Lane 8i+r points at row r of matrix i, which is 8 halves long.
func (d *decoder) loadMatrices(in *ptx.Instr) {
	from, dst, transposed := d.address(in, 0), d.destinations(in.Dst), in.Form.Has(ptx.Trans)
	d.wholeWarp(func(w *warp) {
		p := w.locate(from, 16, mask(ones(8*uint(len(dst)))))
		// half returns one element of a matrix to a lane, which is taken to read the word that it is in.
		half := func(lane, row, column int) uint64 {
			offset := p.addr[row] + 2*uint64(column)
			_, err := w.shared.load(offset&^3, 4, stamp(w.thread(lane)))
			w.check(lane, err)
			return element(w.shared.data[offset:][:2])
		}
		for i, r := range dst {
			for lane := range warpSize {
				major, minor := lane/4, lane%4*2
				if transposed {
					w.registers[r][lane] = half(lane, 8*i+minor, major) | half(lane, 8*i+minor+1, major)<<16
				} else {
					w.registers[r][lane] = half(lane, 8*i+major, minor) | half(lane, 8*i+major, minor+1)<<16
				}
			}
		}
	})
}
