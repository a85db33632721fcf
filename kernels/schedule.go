package kernels

import (
	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// schedule holds the choices that affect only the speed of a deform kernel.
//
// A block works on one tile of vertices and one chunk of instances at a time. Its threads morph
// the whole chunk at once, so that a delta is loaded once for all of it. Then they skin and store
// it in passes, each thread one instance a pass.
type schedule struct {
	warps   int // in a block
	members int // vertices for each thread
	passes  int // in a chunk; a multiple of ringSize

	heldSlots int // matrices for each thread whose weights stay in registers
	prefetch  int // steps of deltas that are loaded at once
	turns     int // chunks or tiles that a block loops over, in a large launch
	blocks    int // on a multiprocessor; this limits a thread's registers
	budget    int // bytes of shared memory
}

func (s schedule) threads() int { return s.warps * ptx.WarpSize }

// chunk returns the instances in a chunk.
func (s schedule) chunk() int { return s.passes * plan.Lanes }

// team returns how many threads share one of a pass's instances.
func (s schedule) team() int { return s.threads() / plan.Lanes }

func (s schedule) places() int { return plan.Shape{Warps: s.warps, Members: s.members}.Places() }

// streamShape returns the part of a streaming kernel's schedule that its layout depends on.
func (g *generator) streamShape(group plan.Group) schedule {
	s := schedule{warps: 8, members: plan.MaxMembers, passes: ringSize, budget: g.Target.Limits().PortableSharedPerBlock}
	if s.budget <= 64<<10 {
		s.warps = 4
	}
	if g.Skinning == mesh.DualQuaternion {
		s.members = 2
	}
	for s.warps > 2 && s.places() >= 2*group.Vertices() {
		s.warps /= 2
	}
	return g.tuned(s)
}

// streamSchedule completes the schedule of a kernel that keeps a tile and streams chunks through it.
// targets is the most that move a tile.
//
// A kernel that only writes is fastest in short blocks, which stay in step and so write nearby
// addresses at the same time. One that morphs has more to load before its loop.
func (g *generator) streamSchedule(s schedule, l *plan.Layout, a plan.Attribute, targets int) schedule {
	const tilesForATurn = 8 // with fewer, a launch needs all the blocks that it can get
	s.heldSlots, s.prefetch, s.turns, s.blocks = 4, 2, 2, 1
	if targets > 0 {
		s.heldSlots, s.turns = 3, 8
	}
	s.turns = min(s.turns, ceilDiv(len(l.Tiles), tilesForATurn))
	hasSteps := len(g.Steps) > 0 && a == plan.Positions
	crowded := max(l.MostBinds(), targets) > s.team() // each thread has several things to copy
	hungry := g.Target >= ptx.SM100                   // whose code takes a few more registers
	if len(l.Tiles) > 1 && !hasSteps && (!crowded || !hungry) {
		s.blocks = g.blocksFor(s, g.liveValues(s, l, a, targets > 0))
	}
	if crowded {
		s.heldSlots, s.prefetch = s.heldSlots/2, 1
	} else if hungry {
		s.heldSlots--
	}
	return g.tuned(s)
}

// liveValues counts the registers that a thread of a streaming kernel needs, with some slack.
// ptxas spills if a limit leaves it none. Giving no limit is no safer, as it then sets its own.
func (g *generator) liveValues(s schedule, l *plan.Layout, a plan.Attribute, morphs bool) int {
	const bookkeeping = 24 // addresses, counters and temporaries
	inputs, sums := components(a), 3
	if morphs {
		inputs = inputs*s.passes + 2
	}
	if a != plan.Positions {
		sums = 9 + 4 // a matrix, and room to invert it
	}
	if g.Skinning == mesh.DualQuaternion {
		sums += 8 + 4 + 4 // a dual quaternion, the rotation that it is aligned to, and room to apply it
	}
	live := bookkeeping + s.heldSlots*(1+s.members) + s.members*(inputs+sums) + 4*g.matrixRows()
	if !l.Staged || !g.Target.Has(ptx.FeatureAsyncCopy) {
		live += 16 // 64-bit addresses, or data on its way to shared memory
	}
	return live
}

// blocksFor returns how many blocks fit a multiprocessor if each thread has that many registers.
func (g *generator) blocksFor(s schedule, registers int) int {
	const mostThreads = 768 // more would gain nothing
	limits := g.Target.Limits()
	warps := limits.RegistersPerSM / (roundUp(registers, 8, 0) * ptx.WarpSize) / plan.Schedulers * plan.Schedulers
	return max(1, min(warps*ptx.WarpSize, limits.ThreadsPerSM, mostThreads)/s.threads())
}

// productSchedule returns the schedule of a kernel that keeps a chunk's weights and streams tiles
// through it, or false if even the least chunk does not fit.
func (g *generator) productSchedule(p *plan.Product) (schedule, bool) {
	const leastBinds = 8 // that a tile must have room to stage
	s := schedule{warps: 6, members: 2, passes: 16, heldSlots: 4, prefetch: 2, turns: 6, blocks: 2, budget: g.Target.Limits().PortableSharedPerBlock}
	if len(g.Steps) > 0 || g.Skinning == mesh.DualQuaternion {
		s.blocks = 1
	}
	for s = g.tuned(s); s.passes >= ringSize; s.passes -= ringSize {
		if g.productRoom(p, s) >= g.ringBytes(leastBinds) {
			return s, true
		}
	}
	return s, false
}

func (g *generator) tuned(s schedule) schedule {
	if g.tune != nil {
		g.tune(&s)
	}
	return s
}
