package kernels

import (
	"math"
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/ptx"
)

// streamer emits a deform kernel in which a block keeps one tile, and loops over chunks of instances.
type streamer struct {
	deformer
	lists       []plan.Lists
	mostTargets int            // that move any tile
	staged      *stagedWeights // nil if there are no weights, or too many
}

// streamRoom returns the shared memory that is left for matrices in all of a group's streaming kernels.
func (g *generator) streamRoom(s schedule) int {
	staging := 0
	for _, out := range g.outputs() {
		staging = max(staging, g.stagingBytes(s, out.attribute))
	}
	return s.budget - staging - roundUp(min(len(g.rig.Targets), maxStagedTargets(s))*weightPitch, lineBytes, 0)
}

// streamKernel adds the kernel, and returns its launch.
func (g *generator) streamKernel(l manifest.Launch, d deformer) manifest.Launch {
	s := &streamer{deformer: d, lists: plan.NewLists(g.rig, d.Layout, d.attribute)}
	s.mostTargets = longest(each(len(s.lists), s.targets))
	s.schedule = g.streamSchedule(d.schedule, d.Layout, d.attribute, s.mostTargets)
	s.divide(g, &l, len(s.Tiles), s.turns)
	l.MaxGroups = math.MaxInt32 / s.chunk() / l.GroupBlocks
	return g.kernel(l, s.blocks, s.emit)
}

func (s *streamer) targets(tile int) []int32 { return s.lists[tile].Targets }

func (s *streamer) emit(e *emitter) {
	s.start(e)
	chunk, index := s.divMod(s.Read(ptx.CTAIDX), len(s.Tiles))
	first := s.firstInstance(chunk)
	chunks, _ := s.divMod(s.Read(ptx.NCTAIDX), len(s.Tiles))
	step := s.Mul(chunks, ptx.Int(s.chunk()))

	// Shared memory goes first to what must have it, then to the tables that gain most from it.
	t := s.loadTile(index)
	to := s.newSink(t, first)
	if s.mostTargets > 0 && s.mostTargets <= maxStagedTargets(s.schedule) {
		s.staged = s.newStagedWeights(t, s.mostTargets, s.targets)
	}
	t.slots = s.loadSlots(t)
	morph := s.morpher(t)
	s.staged.fetch(first)
	t.matrices.prime(first)
	s.awaitCopies(ringSize - 2)

	// The test comes last. One that came first would make ptxas sink loads below the barrier above.
	first, top := s.Var(first), s.NewLabel()
	s.Place(top)
	next := s.Add(first, step)
	s.finishChunk(t, first, morph(first), to, func(pass int) {
		if pass == 0 {
			t.matrices.fetch(first, ringSize-1)
		} else {
			t.matrices.fetch(next, pass-1)
		}
		if pass == 1 { // after the first barrier, so every warp has morphed
			s.staged.fetch(next)
		}
	})
	s.Set(first, next)
	s.Guard(s.Less(first, s.instances()), func() { s.Goto(top, ptx.Uni) })
}

// morpher morphs the chunk that begins at an instance. Its result [i][v] is the thread's v'th
// vertex in pass i.
type morpher func(first ptx.Value) [][]vector

func (s *streamer) morpher(t *tile) morpher {
	rest := s.rest(t, s.mostTargets > 0)
	if s.mostTargets == 0 {
		all := slices.Repeat([][]vector{rest()}, s.passes)
		return func(ptx.Value) [][]vector { return all }
	}
	if scale, dense := plan.BlockScale(s.lists); dense && s.g.hasMMA() && s.staged != nil {
		return s.blockMorpher(t, rest, scale)
	}
	return s.listMorpher(t, rest)
}
