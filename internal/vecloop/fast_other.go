//go:build !amd64 || purego

package vecloop

import "github.com/go-gl/mathgl/mgl32"

// With no vector code, the portable loops do all the work.

func fastSkin([]mgl32.Vec3, *Tile, []Matrix, []Slot) int                    { return 0 }
func fastBlend(_, _ []Matrix, _ []Slot) int                                 { return 0 }
func fastSumDuals(_, _ []Dual, _ []Slot) int                                { return 0 }
func fastMove([]mgl32.Vec3, *[TileSize]Dual, bool) int                      { return 0 }
func fastNormals([]mgl32.Vec3, *Tile, *[TileSize]Matrix) int                { return 0 }
func fastTangents([]mgl32.Vec4, *Tile, []mgl32.Vec4, *[TileSize]Matrix) int { return 0 }
func fastExtend(*[2]mgl32.Vec3, []mgl32.Vec3) int                           { return 0 }

func (*Morphs) fastApply(*[Lanes]Tile, *Tile, []int, [][Lanes]float32) bool { return false }
