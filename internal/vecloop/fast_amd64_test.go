//go:build !purego

package vecloop

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
)

// inputs is a random tile.
type inputs struct {
	count    int
	points   Tile
	tangents []mgl32.Vec4
	matrices []Matrix
	duals    []Dual
	slots    []Slot
	morphs   *Morphs
	weights  [][Lanes]float32
}

func newInputs(count, width int, scale float32) *inputs {
	const binds, targets = 5, 3
	r := rand.New(rand.NewPCG(uint64(count), uint64(width)))
	number := func() float32 { return 2*r.Float32() - 1 }
	vector := func() mgl32.Vec3 { return mgl32.Vec3{number(), number(), number()} }
	in := &inputs{count: count}
	mirror := float32(1 - 2*(count%2))
	for range binds {
		var m Matrix
		for c := range m {
			m[c] = vector().Mul(0.2 * scale).Vec4(0)
			m[c][c%3] += mirror * scale
		}
		in.matrices = append(in.matrices, m)
		in.duals = append(in.duals, Dual{vector().Vec4(number()).Normalize(), vector().Vec4(number()).Mul(scale)})
	}
	for i := range count {
		in.points[i] = vector()
		in.tangents = append(in.tangents, vector().Vec4(number()))
		for range width {
			in.slots = append(in.slots, Slot{r.Int32N(binds), (0.1 + r.Float32()) / float32(width)})
		}
	}
	deltas := [targets][]mgl32.Vec3{in.points[:count], {vector()}, in.points[:count]}
	in.morphs = PackMorphs(count, targets, func(t int) ([]uint32, []mgl32.Vec3) {
		return [targets][]uint32{1: {uint32(count / 2)}}[t], deltas[t]
	})
	in.weights = [][Lanes]float32{{1, 0, -2, 0.5}, {0, 0, 0, 3}, {}}
	return in
}

// run returns every number that the loops write, and the untouched ones after them.
func (in *inputs) run(scale float32) (numbers []float32) {
	keep := func(tile *Tile, scale float32) {
		for _, v := range tile {
			numbers = append(numbers, v[0]/scale, v[1]/scale, v[2]/scale)
		}
	}
	var out Tile
	Skin(out[:in.count], &in.points, in.matrices, in.slots)
	keep(&out, scale)
	box := [2]mgl32.Vec3{out[0], out[0]}
	Extend(&box, out[:in.count])
	keep(&Tile{box[0], box[1]}, scale)

	var blended [TileSize]Matrix
	var motions [TileSize]Dual
	Blend(blended[:in.count], in.matrices, in.slots)
	SumDuals(motions[:in.count], in.duals, in.slots)
	Points(out[:in.count], &in.points, &blended)
	Move(out[:in.count], &motions, true)
	keep(&out, scale)
	Normals(out[:in.count], &in.points, &blended)
	Move(out[:in.count], &motions, false)
	keep(&out, 1)
	var tangents [TileSize]mgl32.Vec4
	Tangents(tangents[:in.count], &in.points, in.tangents, &blended)
	for _, tangent := range tangents {
		numbers = append(numbers, tangent[:]...)
	}

	var morphed [Lanes]Tile
	in.morphs.Apply(morphed[:], &in.points, 0, in.weights)
	for lane := range morphed {
		keep(&morphed[lane], 1)
	}
	return numbers
}

func TestAVX2MatchesPortable(t *testing.T) {
	if !useAVX2 {
		t.Skip("the processor has no AVX2")
	}
	defer func() { useAVX2 = true }()
	for _, scale := range []float32{1, 1e-7, 1e-10, 1e-25, 1e7, 1e14, 1e25} {
		for width := 1; width <= 6; width++ {
			for count := 1; count <= TileSize; count++ {
				in := newInputs(count, width, scale)
				useAVX2 = true
				got := in.run(scale)
				useAVX2 = false
				for i, want := range in.run(scale) {
					if !(math.Abs(float64(got[i]-want)) <= 1e-5) {
						t.Fatalf("scale %g, %d vertices of %d slots: number %d is %v, want %v", scale, count, width, i, got[i], want)
					}
				}
			}
		}
	}
}
