package kernels

import (
	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// lowTerm marks a term's offset among the weights, which is a multiple of 4, as that of a low half.
const lowTerm = 1

func productSteps(p *plan.Product, s schedule) int {
	return roundUp(ceilDiv(len(p.Terms), plan.StepTerms), s.prefetch, 0)
}

// weightFragmentBytes returns the shared memory that a chunk's weights take.
func weightFragmentBytes(p *plan.Product, s schedule) int {
	return productSteps(p, s) * s.passes / 4 * fragmentBytes
}

// productRoom returns the shared memory that a product kernel has left for matrices.
func (g *generator) productRoom(p *plan.Product, s schedule) int {
	return s.budget - weightFragmentBytes(p, s) - g.stagingBytes(s, plan.Positions)
}

// multiplier emits a deform kernel for hundreds of dense targets. A block keeps a large chunk's
// weights in shared memory and loops over tiles, so that each delta it loads serves many instances.
type multiplier struct {
	deformer
	*plan.Product
	steps int
}

// newMultiplier plans a group's positions as a product, or returns nil if they are better streamed.
func (g *generator) newMultiplier(name string, group plan.Group) *multiplier {
	if !g.hasMMA() {
		return nil
	}
	p := plan.NewProduct(g.rig, group)
	if p == nil {
		return nil
	}
	s, fits := g.productSchedule(p)
	if !fits {
		return nil
	}
	d := deformer{layout: g.newLayout("product_"+name, group, s, g.productRoom(p, s)), schedule: s}
	return &multiplier{d, p, productSteps(p, s)}
}

// productKernel adds the kernel for one output, and returns its launch.
func (g *generator) productKernel(l manifest.Launch, m multiplier, out output) manifest.Launch {
	m.output = out
	m.divide(g, &l, m.phases(), 1)
	return g.kernel(l, m.blocks, m.emit)
}

// phases returns how many blocks share out the tiles of a chunk.
func (m *multiplier) phases() int {
	const least = 16 // so that a few instances still spread over the GPU
	return min(len(m.Tiles), max(least, ceilDiv(len(m.Tiles), m.turns)))
}

func (m *multiplier) emit(e *emitter) {
	m.start(e)
	// Blocks that run at the same time read the same deltas, which then come from the cache.
	block := m.Read(ptx.CTAIDX)
	chunks, _ := m.divMod(m.Read(ptx.NCTAIDX), m.phases())
	first := m.firstInstance(m.Rem(block, chunks))

	weights := m.ownWord(m.allocate(weightFragmentBytes(m.Product, m.schedule)))
	m.stageWeights(first, weights)
	deltas := m.ownWord(m.g.table("deltas_"+m.name, m.fillDeltas))

	m.For(m.Div(block, chunks), ptx.Int(len(m.Tiles)), ptx.Int(m.phases()), func(index ptx.Value) {
		t := m.loadTile(index)
		m.awaitCopies(0) // until all have left the last tile
		t.matrices.prime(first)
		sums := m.sum(m.Index(deltas, t.warp, m.steps*m.stepBytes()), weights)
		to, rest := m.newSink(t, first), m.rest(t, false)()
		t.slots = m.loadSlots(t)
		m.commitCopies()
		morphed := m.addRest(rest, sums, m.Scale)
		m.awaitCopies(0)
		m.finishChunk(t, first, morphed, to, func(pass int) {
			if ahead := pass + ringSize - 1; ahead < m.passes {
				t.matrices.fetch(first, ahead)
			}
		})
	}, ptx.Uni, ptx.NoUnroll)
}

// stageWeights rounds a chunk's weights to f16, and stores them as fragments.
func (m *multiplier) stageWeights(first ptx.Value, fragments ptx.Address) {
	terms := m.g.table("terms_"+m.name, func(t *table) {
		for _, term := range m.Terms {
			offset := 4 * term.Target
			if term.Weight == plan.Low {
				offset |= lowTerm
			}
			t.ints(offset)
		}
		t.zeros(4 * (m.steps*plan.StepTerms - len(m.Terms)))
	})
	lane, odd := m.divMod(m.cluster, 2)
	row := m.Mad(odd, ptx.Int(2*plan.Lanes), lane)
	weights := each(m.passes/2, func(j int) ptx.Address {
		return m.weights(m.rowInstance(first, m.Add(row, ptx.Int((j/2*4+j%2)*plan.Lanes))))
	})
	m.For(m.warp, ptx.Int(m.steps), ptx.Int(m.warps), func(step ptx.Value) {
		own := m.LoadVector(ptx.U32, laneTerms, m.Index(terms, m.Mad(step, ptx.Int(plan.Lanes), m.lane), wordBytes), ptx.NC)
		var words []ptx.Value
		for _, at := range weights {
			words = append(words, m.packWeights(each(laneTerms, func(k int) ptx.Value {
				low := m.And(own[k], ptx.Int(lowTerm))
				weight := m.Load(ptx.F32, m.Index(at, m.Sub(own[k], low), 1), ptx.NC)
				return m.Select(m.NotEqual(low, ptx.Int(0)), m.lowHalf(weight), weight)
			}))...)
		}
		at := m.Index(fragments, step, m.passes/4*fragmentBytes)
		for k := range m.passes / 4 {
			m.StoreVector(at.Plus(k*fragmentBytes), words[4*k:4*k+4])
		}
	}, ptx.Uni, ptx.NoUnroll)
}

// sum returns the sums of the scaled deltas of a warp's vertices.
func (m *multiplier) sum(deltas, weights ptx.Address) [][]vector {
	sums := m.zeroSums()
	load := func(step ptx.Value, plus int) []ptx.Value {
		return m.loadFragments(m.Index(deltas, step, m.stepBytes()).Plus(plus*m.stepBytes()), m.stepBytes()/fragmentBytes)
	}
	m.pipeline(ptx.U32.Int(0), ptx.U32.Int(m.steps), m.prefetch, load, func(step ptx.Value, plus int, deltas []ptx.Value) {
		bytes := m.passes / 4 * fragmentBytes
		m.multiply(sums, deltas, m.loadFragments(m.Index(weights, step, bytes).Plus(plus*bytes), m.passes/4))
	})
	return sums
}

// fillDeltas lays out the deltas of each warp, step by step.
func (m *multiplier) fillDeltas(t *table) {
	t.zeros((len(m.Tiles)*m.warps*m.steps + m.prefetch) * m.stepBytes())
	column := make([]int, len(m.g.rig.Targets)) // each target's last term
	for k, term := range m.Terms {
		column[term.Target] = k
	}
	parallel.For(len(m.Tiles), func(i int) {
		tile := &m.Tiles[i]
		deltas := each(tile.Count, func(int) []mesh.Vec3 { return make([]mesh.Vec3, len(m.Terms)) })
		tile.Moves(m.g.rig, plan.Positions, func(place, target int, delta *mesh.Vec3) { deltas[place][column[target]] = *delta })
		for w := range tile.Warps {
			m.eachVertex(func(cluster, member int) {
				own := deltas[tile.Vertex(tile.Warps[w].Places[cluster][member])]
				for k, term := range m.Terms {
					step := (*t)[((i*m.warps+w)*m.steps+k/plan.StepTerms)*m.stepBytes():]
					putDelta(step, cluster, member, k%plan.StepTerms, &own[column[term.Target]], m.Scale, term.Delta)
				}
			})
		}
	})
}
