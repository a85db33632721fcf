package kernels

import (
	"fmt"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// deformer emits one deform kernel. A thread works on one cluster of vertices, for every fourth
// row of a chunk: the four lanes of a cluster differ only in their instances.
type deformer struct {
	*emitter
	layout
	schedule
	output
	stride int // instances from one row of a chunk to the next

	warp, cluster, lane ptx.Value // in the block, in the warp and in the cluster
}

// tile is what a thread knows of its block's vertices.
type tile struct {
	index        ptx.Value
	first, count ptx.Value // vertices of the output
	warp         ptx.Value // the thread's, among those of all tiles
	places       []ptx.Value
	slots        slots
	matrices     *ring
}

// sink takes the vertices that a kernel computes. Between the two halves of a pass is a barrier.
type sink interface {
	// put takes the thread's vertices, and flush passes on those of the whole block.
	put(pass int, vertices []vector)
	flush(first ptx.Value, pass int)
}

func (d *deformer) start(e *emitter) {
	d.emitter = e
	var lane ptx.Value
	d.warp, lane = d.divMod(d.thread, ptx.WarpSize)
	d.cluster, d.lane = d.divMod(lane, plan.Lanes)
}

// divide fills in how a launch divides its instances, given the blocks that share each chunk and
// the chunks that each of them takes.
//
// A chunk's instances are stride apart: the least distance at which their rows in the output have
// the same alignment. So that many chunks are interleaved.
func (d *deformer) divide(g *generator, l *manifest.Launch, blocks, chunks int) {
	d.stride = 1
	for d.buffer != boundsName && int64(d.stride)*g.Manifest.Buffer(d.buffer).Bytes(1)%wordBytes != 0 {
		d.stride *= 2
	}
	l.Block, l.GroupInstances, l.GroupBlocks = d.threads(), d.stride*d.chunk()*chunks, d.stride*blocks
}

// firstInstance returns the instance that a chunk starts with. A block that has none exits.
func (d *deformer) firstInstance(chunk ptx.Value) ptx.Value {
	group, phase := d.divMod(chunk, d.stride)
	first := d.Mad(group, ptx.Int(d.stride*d.chunk()), phase)
	d.Guard(d.GreaterEqual(first, d.instances()), d.Return)
	return first
}

// rowInstance returns the instance in a row of a chunk. Past the last, it repeats the last.
func (d *deformer) rowInstance(first, row ptx.Value) ptx.Value {
	return d.Min(d.Mad(row, ptx.Int(d.stride), first), d.Sub(d.instances(), ptx.Int(1)))
}

// instance returns the thread's instance in a pass of a chunk.
func (d *deformer) instance(first ptx.Value, pass int) ptx.Value {
	return d.rowInstance(first, d.Add(d.lane, ptx.Int(pass*plan.Lanes)))
}

// hasPass returns whether a pass of a chunk has any instances.
func (d *deformer) hasPass(first ptx.Value, pass int) ptx.Value {
	return d.Less(d.Add(first, ptx.Int(pass*plan.Lanes*d.stride)), d.instances())
}

// layoutTable returns one of the tables that all kernels with this layout share.
func (d *deformer) layoutTable(name string, fill func(t *table, tile *plan.Tile)) ptx.Address {
	return d.g.table(name+"_"+d.name, func(t *table) {
		for i := range d.Tiles {
			fill(t, &d.Tiles[i])
		}
	})
}

// perVertex loads n numbers for each of the thread's vertices, from a table that holds them for
// each warp, then each number, then each cluster, so that every load is contiguous.
func (d *deformer) perVertex(t ptx.Type, at ptx.Address, n int) []vector {
	bytes := t.Size() * d.Members
	at = d.Index(at, d.cluster, bytes)
	columns := each(n, func(c int) vector { return d.read(t, d.Members, at.Plus(c*plan.Clusters*bytes)) })
	return each(d.Members, func(v int) vector { return each(n, func(c int) ptx.Value { return columns[c][v] }) })
}

// warpBytes returns the size of n four-byte numbers for each vertex of a warp.
func (d *deformer) warpBytes(n int) int { return 4 * n * plan.Clusters * d.Members }

// eachVertex calls visit for the vertices of a warp, in the order of a perVertex table.
func (d *deformer) eachVertex(visit func(cluster, member int)) {
	for cluster := range plan.Clusters {
		for member := range d.Members {
			visit(cluster, member)
		}
	}
}

// loadTile loads what the thread needs of a tile, but for its slots.
func (d *deformer) loadTile(index ptx.Value) *tile {
	t := &tile{index: index, warp: d.Mad(index, ptx.Int(d.warps), d.warp)}
	headers := d.layoutTable("tiles", func(table *table, tile *plan.Tile) { table.ints(tile.First, tile.Count) })
	header := d.read(ptx.U32, 2, d.Index(headers, index, 8))
	t.first, t.count = header[0], header[1]

	places := d.layoutTable("places", func(table *table, tile *plan.Tile) {
		for w := range tile.Warps {
			d.eachVertex(func(c, v int) { table.short(uint16(tile.Warps[w].Places[c][v])) })
		}
	})
	for _, place := range d.perVertex(ptx.U16, d.Index(places, t.warp, d.warpBytes(1)/2), 1) {
		t.places = append(t.places, d.Convert(ptx.U32, place[0]))
	}
	t.matrices = d.newRing(t)
	return t
}

// rest returns what loads the attribute of the thread's vertices, at rest. If it is to be called
// often, they are kept in shared memory.
func (d *deformer) rest(t *tile, often bool) func() []vector {
	n := components(d.attribute)
	bytes := d.warps * d.warpBytes(n)
	at := d.Index(d.restTable(), t.index, bytes)
	if often {
		at = d.keep(at, ptx.U32.Int(bytes), bytes)
	}
	return func() []vector { return d.perVertex(ptx.F32, d.Index(at, d.warp, d.warpBytes(n)), n) }
}

// restTable holds the attribute's values at rest.
func (d *deformer) restTable() ptx.Address {
	rig := d.g.rig
	values := make([]mesh.Vec4, d.Places())
	return d.layoutTable(fmt.Sprintf("rest%d", d.attribute), func(table *table, tile *plan.Tile) {
		tile.Sources(rig, func(place, span, vertex int) {
			switch v := rig.Spans[span].Vertices; {
			case d.attribute == plan.Positions:
				values[place] = v.Positions[vertex].Vec4(0)
			case d.attribute == plan.Normals:
				values[place] = d.g.normals(span)[vertex].Vec4(0)
			case len(v.Tangents) > 0:
				values[place] = v.Tangents[vertex]
			default:
				values[place] = mesh.Vec4{}
			}
		})
		for w := range tile.Warps {
			for c := range components(d.attribute) {
				d.eachVertex(func(cluster, v int) { table.floats(values[tile.Vertex(tile.Warps[w].Places[cluster][v])][c]) })
			}
		}
	})
}

// normals returns the rest normals of one of the rig's spans.
func (g *generator) normals(span int) []mesh.Vec3 {
	if g.restNormals[span] == nil {
		g.restNormals[span] = g.rig.Normals(&g.rig.Spans[span])
	}
	return g.restNormals[span]
}

// newSink returns the sink of the kernel's output, for chunks aligned as one is.
func (d *deformer) newSink(t *tile, first ptx.Value) sink {
	if d.buffer == boundsName {
		return boundsSink{d, d.allocate(boundsBytes(d.schedule))}
	}
	return d.newStager(t, first)
}

// finishChunk skins a chunk's morphed vertices pass by pass, into the sink. morphed[i] is the
// thread's vertices in pass i. Each pass first calls fetch, to start copies that need not arrive
// until ringSize-1 passes later.
func (d *deformer) finishChunk(t *tile, first ptx.Value, morphed [][]vector, to sink, fetch func(pass int)) {
	done := d.NewLabel()
	for pass, vertices := range morphed {
		if pass > 0 {
			d.Guard(d.Not(d.hasPass(first, pass)), func() { d.Goto(done, ptx.Uni) })
		}
		fetch(pass)
		d.commitCopies()
		vertices = d.runSteps(BeforeSkinning, t, d.instance(first, pass), vertices)
		vertices = d.skin(t, t.matrices.view(first, pass), vertices)
		to.put(pass, d.runSteps(AfterSkinning, t, d.instance(first, pass), vertices))
		d.awaitCopies(ringSize - 2)
		to.flush(first, pass)
	}
	d.Place(done)
}
