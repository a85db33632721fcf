// Package vecloop holds the inner loops of posing on the CPU. Each works on one tile of vertices
// and trusts its indices.
//
// Each loop hands as many vertices as it can to AVX2 code, and does the rest in portable Go. The
// build tag purego leaves the AVX2 code out.
package vecloop

//go:generate go run -C generate . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg vecloop

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

const (
	// TileSize is the most vertices that a loop takes at once.
	TileSize = 64
	// Lanes is the most instances that are morphed at once.
	Lanes = 4
)

// Tile holds a vector for each vertex of a tile. A loop may read all of it, however few it writes.
type Tile [TileSize]mgl32.Vec3

// Matrix is an affine transform as four columns. The last number of each is zero.
type Matrix [4][4]float32

// Point returns where m takes the point p.
func (m *Matrix) Point(p mgl32.Vec3) (moved mgl32.Vec3) {
	for row := range moved {
		moved[row] = m[0][row]*p[0] + m[1][row]*p[1] + m[2][row]*p[2] + m[3][row]
	}
	return moved
}

// Slot is one matrix's share of a vertex. Every vertex of a tile has the same number of slots,
// with the heaviest first and any of zero weight last.
type Slot struct {
	Bind   int32
	Weight float32
}

// Skin moves each point by the weighted sum of its matrices.
func Skin(dst []mgl32.Vec3, src *Tile, matrices []Matrix, slots []Slot) {
	width := len(slots) / len(dst)
	for i := fastSkin(dst, src, matrices, slots); i < len(dst); i++ {
		px, py, pz := src[i][0], src[i][1], src[i][2]
		var x, y, z float32
		for _, slot := range slots[i*width:][:width] {
			if slot.Weight == 0 {
				break
			}
			m := &matrices[slot.Bind]
			x += slot.Weight * (m[0][0]*px + m[1][0]*py + m[2][0]*pz + m[3][0])
			y += slot.Weight * (m[0][1]*px + m[1][1]*py + m[2][1]*pz + m[3][1])
			z += slot.Weight * (m[0][2]*px + m[1][2]*py + m[2][2]*pz + m[3][2])
		}
		dst[i][0], dst[i][1], dst[i][2] = x, y, z
	}
}

// Blend writes the weighted sum of each vertex's matrices.
func Blend(dst, matrices []Matrix, slots []Slot) {
	width := len(slots) / len(dst)
	for i := fastBlend(dst, matrices, slots); i < len(dst); i++ {
		dst[i] = Matrix{}
		for _, slot := range slots[i*width:][:width] {
			if slot.Weight == 0 {
				break
			}
			for c := range dst[i] {
				sum, column := &dst[i][c], &matrices[slot.Bind][c]
				sum[0] += slot.Weight * column[0]
				sum[1] += slot.Weight * column[1]
				sum[2] += slot.Weight * column[2]
			}
		}
	}
}

// ownSlots gives vertex i the whole of matrix i.
var ownSlots = func() (slots [TileSize]Slot) {
	for i := range slots {
		slots[i] = Slot{int32(i), 1}
	}
	return slots
}()

// Points moves each point by its own matrix.
func Points(dst []mgl32.Vec3, src *Tile, matrices *[TileSize]Matrix) {
	Skin(dst, src, matrices[:], ownSlots[:len(dst)])
}

// Normals moves each normal by the inverse transpose of its own matrix, and normalises it.
func Normals(dst []mgl32.Vec3, src *Tile, matrices *[TileSize]Matrix) {
	for i := fastNormals(dst, src, matrices); i < len(dst); i++ {
		a, b, c := matrices[i].axes()
		n := b.Cross(c)
		mirrored := a.Dot(n) < 0
		n = combine(n, c.Cross(a), a.Cross(b), &src[i])
		if mirrored {
			n = n.Times(-1)
		}
		dst[i] = Unit(n.X, n.Y, n.Z)
	}
}

// Tangents moves each direction by its own matrix, and normalises it. It takes the handedness
// from rest, and reverses it where the matrix mirrors.
func Tangents(dst []mgl32.Vec4, src *Tile, rest []mgl32.Vec4, matrices *[TileSize]Matrix) {
	for i := fastTangents(dst, src, rest, matrices); i < len(dst); i++ {
		a, b, c := matrices[i].axes()
		t := combine(a, b, c, &src[i])
		handedness := rest[i][3]
		if a.Dot(b.Cross(c)) < 0 {
			handedness = -handedness
		}
		dst[i] = Unit(t.X, t.Y, t.Z).Vec4(handedness)
	}
}

// Extend grows a box, its least corner and then its greatest, to hold the points.
func Extend(box *[2]mgl32.Vec3, points []mgl32.Vec3) {
	for i := fastExtend(box, points); i < len(points); i++ {
		for axis, x := range &points[i] {
			if x < box[0][axis] {
				box[0][axis] = x
			}
			if x > box[1][axis] {
				box[1][axis] = x
			}
		}
	}
}

// Unit returns a vector's direction, or zero if it has none.
func Unit(x, y, z float64) mgl32.Vec3 {
	square := x*x + y*y + z*z
	if !(square > 0 && square <= math.MaxFloat64) {
		return mgl32.Vec3{}
	}
	k := 1 / math.Sqrt(square)
	return mgl32.Vec3{float32(x * k), float32(y * k), float32(z * k)}
}
