package kernels

import (
	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/ptx"
)

const (
	teamThreads = 256
	teamBlocks  = 3 // on a multiprocessor, which leaves each thread more registers than it needs

	// teamTurns is how many times a team's threads go round its largest list, if that is short.
	// More turns waste fewer threads on the last, and fewer make more blocks.
	teamTurns = 2
)

// team is a block of a kernel that works on joints. It takes a few whole instances, and its
// threads share out each list of work, whatever the list's length.
type team struct {
	*emitter
	first, count ptx.Value // of its instances
}

// item is one element of one instance's list.
type item struct {
	instance ptx.Value
	member   ptx.Value // the instance, counted from the team's first
	index    ptx.Value
}

// teamSize returns how many instances a team takes if each has a list of that length.
func teamSize(length int) int { return max(1, teamTurns*teamThreads/length) }

// teamKernel adds a kernel whose blocks take size instances each.
func (g *generator) teamKernel(l manifest.Launch, size int, body func(t team)) manifest.Launch {
	l.Block, l.GroupInstances, l.GroupBlocks = teamThreads, size, 1
	return g.kernel(l, teamBlocks, func(e *emitter) {
		first := e.Mul(e.Read(ptx.CTAIDX), ptx.Int(size))
		body(team{e, first, e.Min(e.Sub(e.instances(), first), ptx.Int(size))})
	})
}

// each runs body for every index below length, of every instance.
func (t team) each(length int, body func(it item)) {
	t.For(t.thread, t.Mul(t.count, ptx.Int(length)), ptx.Int(teamThreads), func(x ptx.Value) {
		member, index := t.divMod(x, length)
		body(item{t.Add(t.first, member), member, index})
	}, ptx.NoUnroll)
}

// descend composes the values of a forest from its roots down, with a barrier after each round.
// compose must fold the ancestor's value into the node's.
func (t team) descend(name string, parents []int, compose func(it item, node, ancestor ptx.Value)) {
	rounds := plan.Rounds(parents)
	links := t.g.table(name, func(table *table) {
		for _, round := range rounds {
			for _, link := range round {
				table.ints(int(link.Node), int(link.Ancestor))
			}
		}
	})
	for _, round := range rounds {
		t.each(len(round), func(it item) {
			link := t.LoadVector(ptx.U32, 2, t.Index(links, it.index, 8), ptx.NC)
			compose(it, link[0], link[1])
		})
		t.Barrier()
		links = links.Plus(8 * len(round))
	}
}
