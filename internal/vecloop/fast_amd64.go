//go:build !purego

package vecloop

import (
	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// Each of these does the first part of its loop's work, and returns how many vertices that was.

func fastSkin(dst []mgl32.Vec3, src *Tile, matrices []Matrix, slots []Slot) int {
	if !useAVX2 {
		return 0
	}
	skinAVX2(&dst[0][0], &src[:len(dst)][0][0], &matrices[0][0][0], &slots[0].Bind, len(dst), len(slots)/len(dst))
	return len(dst)
}

func fastBlend(dst, matrices []Matrix, slots []Slot) int {
	if !useAVX2 {
		return 0
	}
	blendAVX2(&dst[0][0][0], &matrices[0][0][0], &slots[0].Bind, len(dst), len(slots)/len(dst))
	return len(dst)
}

func fastSumDuals(dst, duals []Dual, slots []Slot) int {
	if !useAVX2 {
		return 0
	}
	sumDualsAVX2(&dst[0][0][0], &duals[0][0][0], &slots[0].Bind, len(dst), len(slots)/len(dst))
	return len(dst)
}

func fastMove(vectors []mgl32.Vec3, duals *[TileSize]Dual, points bool) int {
	blocks := len(vectors) / blockSize
	switch {
	case !useAVX2 || blocks == 0:
		return 0
	case points:
		movePointsAVX2(&vectors[0][0], &duals[0][0][0], blocks)
	default:
		turnAVX2(&vectors[0][0], &duals[0][0][0], blocks)
	}
	return blocks * blockSize
}

func fastNormals(dst []mgl32.Vec3, src *Tile, matrices *[TileSize]Matrix) int {
	blocks := len(dst) / blockSize
	if !useAVX2 || blocks == 0 || !normalsAVX2(&dst[0][0], &src[0][0], &matrices[0][0][0], blocks) {
		return 0
	}
	return blocks * blockSize
}

func fastTangents(dst []mgl32.Vec4, src *Tile, rest []mgl32.Vec4, matrices *[TileSize]Matrix) int {
	blocks := len(dst) / blockSize
	if !useAVX2 || blocks == 0 || !tangentsAVX2(&dst[0][0], &src[0][0], &rest[:len(dst)][0][0], &matrices[0][0][0], blocks) {
		return 0
	}
	return blocks * blockSize
}

func fastExtend(box *[2]mgl32.Vec3, points []mgl32.Vec3) int {
	if !useAVX2 || len(points) < 2 {
		return 0
	}
	padded := [2][4]float32{box[0].Vec4(0), box[1].Vec4(0)}
	extendAVX2(&padded, &points[0][0], len(points)-1)
	box[0], box[1] = mgl32.Vec3(padded[0][:]), mgl32.Vec3(padded[1][:])
	return len(points) - 1
}

// fastApply does all of the work or none.
func (m *Morphs) fastApply(dst *[Lanes]Tile, rest *Tile, starts []int, weights [][Lanes]float32) bool {
	if useAVX2 {
		morphAVX2(&dst[0][0][0], &rest[0][0], &starts[0], &m.targets[0], &m.deltas[starts[0]][0][0], &weights[0][0])
	}
	return useAVX2
}
