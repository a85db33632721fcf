package plan

import (
	"math"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

// StepTerms is how many products one tensor core instruction sums for each vertex.
const StepTerms = 16

// Block is the deltas of up to StepTerms targets, for all of a warp's vertices.
type Block struct {
	Targets [StepTerms]int32 // into the tile's Targets
	Deltas  [Clusters][MaxMembers][StepTerms]mesh.Vec3
}

// BlockCount returns how many blocks a warp has.
func (l *Lists) BlockCount(warp int) int {
	return (len(l.warpTargets[warp]) + StepTerms - 1) / StepTerms
}

// Blocks returns a warp's lists as dense blocks.
func (l *Lists) Blocks(warp int) []Block {
	targets := l.warpTargets[warp]
	blocks := make([]Block, l.BlockCount(warp))
	for _, entry := range l.Warps[warp] {
		for c, target := range entry.Targets {
			if entry.Deltas[c] == [MaxMembers]mesh.Vec3{} {
				continue
			}
			k, _ := slices.BinarySearch(targets, l.Targets[target])
			block := &blocks[k/StepTerms]
			block.Targets[k%StepTerms] = target
			for v, delta := range entry.Deltas[c] {
				block.Deltas[c][v][k%StepTerms] = delta
			}
		}
	}
	return blocks
}

// BlockScale reports whether the lists are dense enough to be worth running as blocks, which they
// are if that at most doubles their size. It returns the scale that suits their deltas to f16.
func BlockScale(all []Lists) (scale float32, dense bool) {
	var entries, blocks int
	var peak float32
	for i := range all {
		for w, list := range all[i].Warps {
			entries, blocks = entries+len(list), blocks+all[i].BlockCount(w)
			for e := range list {
				for c := range Clusters {
					for _, x := range mesh.Floats(list[e].Deltas[c][:]) {
						peak = max(peak, x, -x)
					}
				}
			}
		}
	}
	return halfScale(float64(peak)), blocks > 0 && blocks*StepTerms <= 2*entries && peak < math.MaxFloat32
}

// halfScale returns the power of two that brings the largest delta to just below 2^halfExponent.
func halfScale(peak float64) float32 {
	_, exponent := math.Frexp(peak)
	return float32(math.Ldexp(1, min(halfExponent-exponent, 100)))
}
