package kernels

import (
	"encoding/binary"

	"github.com/x448/float16"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// One mma.m16n8k16 multiplies one coordinate of 16 vertices by 16 terms of 8 instances. It leaves a
// thread with two vertices of two instances, in the arrangement of clusters and lanes that skinning
// uses, so skinning reads the accumulators as they are.
//
// The order of terms within a step is free if both factors agree: lane t has terms 4t to 4t+3. A
// thread's instances i and i+2 are the two columns that it gets of one product, so the thread in
// cluster g supplies the weights of instances 2(g%2) and 2(g%2)+1 of lane g/2, and of every fourth
// instance after those.
const (
	laneTerms     = plan.StepTerms / plan.Lanes
	fragmentBytes = ptx.WarpSize * wordBytes // one of deltas, or two of weights
)

// hasMMA reports whether the target has that instruction, which came with tf32.
func (g *generator) hasMMA() bool { return g.Target.Has(ptx.FeatureTF32) }

// stepBytes returns the size of a warp's deltas for one step: a fragment for each pair of members
// and each coordinate.
func (d *deformer) stepBytes() int { return d.Members / 2 * 3 * fragmentBytes }

// putDelta writes half of a vertex's scaled delta for one term into a step's fragments.
func putDelta(step table, cluster, member, term int, delta *mesh.Vec3, scale float32, which plan.Half) {
	lane, within := cluster*plan.Lanes+term/laneTerms, term%laneTerms
	register := within/2*2 + member%2
	at := member/2*3*fragmentBytes + lane*wordBytes + 4*register + 2*(within%2)
	for c, x := range delta {
		x = float32(x * scale) // rounded, so that no platform fuses it into the difference
		half := float16.Fromfloat32(x)
		if which == plan.Low {
			half = float16.Fromfloat32(x - half.Float32())
		}
		binary.LittleEndian.PutUint16(step[at+c*fragmentBytes:], half.Bits())
	}
}

// ownWord returns the address of the thread's word in the first of some fragments.
func (d *deformer) ownWord(fragments ptx.Address) ptx.Address {
	return d.Index(fragments, d.And(d.thread, ptx.Int(ptx.WarpSize-1)), wordBytes)
}

// loadFragments loads the thread's words of n consecutive fragments.
func (d *deformer) loadFragments(own ptx.Address, n int) (words []ptx.Value) {
	for k := range n {
		words = append(words, d.read(ptx.B32, 4, own.Plus(k*fragmentBytes))...)
	}
	return words
}

// lowHalf returns what is left of a weight after the f16 nearest to it.
func (d *deformer) lowHalf(weight ptx.Value) ptx.Value {
	return d.Sub(weight, d.Convert(ptx.F32, d.Convert(ptx.F16, weight)))
}

// packWeights rounds one instance's weights of the thread's four terms into two words.
func (d *deformer) packWeights(w vector) []ptx.Value {
	return each(2, func(k int) ptx.Value { return d.Bitcast(ptx.B32, d.ConvertPair(ptx.F16x2, w[2*k], w[2*k+1])) })
}

// zeroSums returns accumulators: [i][v] is the thread's v'th vertex in pass i.
func (d *deformer) zeroSums() [][]vector {
	return each(d.passes, func(int) []vector {
		return each(d.Members, func(int) vector { return d.vars(constants(0, 0, 0)) })
	})
}

// multiply adds one step to the sums. weights has two words for each product of eight instances.
func (d *deformer) multiply(sums [][]vector, deltas, weights []ptx.Value) {
	for k := range len(deltas) / 4 {
		for j := range d.passes / 2 {
			i, v, c := j/2*4+j%2, k/3*2, k%3
			sum := vector{sums[i][v][c], sums[i+2][v][c], sums[i][v+1][c], sums[i+2][v+1][c]}
			d.setAll(sum, d.MMA(ptx.M16N8K16, ptx.F16, deltas[4*k:4*k+4], weights[2*j:2*j+2], sum))
		}
	}
}

// addRest returns the thread's vertices, from the sums of their scaled deltas.
func (d *deformer) addRest(rest []vector, sums [][]vector, scale float32) [][]vector {
	return each(d.passes, func(i int) []vector {
		return each(d.Members, func(v int) vector {
			return append(d.addScaled(rest[v][:3], sums[i][v], ptx.Float(1/scale)), rest[v][3:]...)
		})
	})
}
