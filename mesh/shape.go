package mesh

import (
	"slices"
	"sync"

	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/internal/vecloop"
)

const (
	tileSize = vecloop.TileSize
	lanes    = vecloop.Lanes
)

// shape is a set of vertices packed for deforming. Each field is built at its first use.
type shape struct {
	skin    func() tiledSkin
	normals func() []Vec3
	morphs  [attributeCount]func() *vecloop.Morphs
}

// attribute is something that morphs can move.
type attribute int

const (
	positions attribute = iota
	normals
	tangents
	attributeCount
)

// newShapes returns a shape for each span. The uses of one mesh share theirs.
func newShapes(r *Rig) []*shape {
	type source struct {
		mesh     int
		vertices *Vertices
	}
	shared := map[source]*shape{}
	shapes := make([]*shape, len(r.Spans))
	for i := range r.Spans {
		span := &r.Spans[i]
		key := source{span.Mesh, span.Vertices}
		if shared[key] == nil {
			shared[key] = newShape(r, span)
		}
		shapes[i] = shared[key]
	}
	return shapes
}

func newShape(r *Rig, span *Span) *shape {
	v := span.Vertices
	s := &shape{
		skin:    sync.OnceValue(func() tiledSkin { return tileSkin(v) }),
		normals: sync.OnceValue(func() []Vec3 { return r.Normals(span) }),
	}
	for a := range attributeCount {
		if len(v.Targets) > 0 && (a != normals || len(v.Normals) > 0) {
			s.morphs[a] = sync.OnceValue(func() *vecloop.Morphs {
				return vecloop.PackMorphs(len(v.Positions), len(v.Targets), func(t int) ([]uint32, []Vec3) {
					target := &v.Targets[t]
					deltas := [...]*Deltas{&target.Positions, &target.Normals, &target.Tangents}[a]
					return deltas.Indices, deltas.Values
				})
			})
		}
	}
	return s
}

// tiledSkin holds the influences of each tile, padded to the most that any of its vertices has.
type tiledSkin [][]vecloop.Slot

// rigidTile makes every vertex follow the first matrix.
var rigidTile = sync.OnceValue(func() []vecloop.Slot {
	return slices.Repeat([]vecloop.Slot{{Weight: 1}}, tileSize)
})

func tileSkin(v *Vertices) tiledSkin {
	const batch = 256 // tiles, which share an array and a goroutine
	skin := make(tiledSkin, ceilDiv(len(v.Positions), tileSize))
	parallel.For(ceilDiv(len(skin), batch), func(b int) {
		first, end := b*batch, min((b+1)*batch, len(skin))
		free := make([]vecloop.Slot, (min(end*tileSize, len(v.Positions))-first*tileSize)*v.Influences)
		var influences []Influence
		for tile := first; tile < end; tile++ {
			var ends [tileSize + 1]int
			size, width := min(tileSize, len(v.Positions)-tile*tileSize), 0
			influences = influences[:0]
			for i := range size {
				influences = v.influences(influences, tile*tileSize+i, 0)
				ends[i+1] = len(influences)
				width = max(width, ends[i+1]-ends[i])
			}
			skin[tile], free = free[:size*width], free[size*width:]
			for i := range size {
				pad(skin[tile][i*width:][:width], influences[ends[i]:ends[i+1]])
			}
		}
	})
	return skin
}

// pad fills the slots that a vertex does not need with its first bind, at no weight.
func pad(slots []vecloop.Slot, own []Influence) {
	for k := range slots {
		if k < len(own) {
			slots[k] = vecloop.Slot(own[k])
		} else {
			slots[k].Bind = own[0].Bind
		}
	}
}

// countDeltas returns how many position deltas morphing one instance may read.
func countDeltas(r *Rig) (deltas int) {
	for _, span := range r.Spans {
		for t := range span.Vertices.Targets {
			deltas += span.Copies * len(span.Vertices.Targets[t].Positions.Values)
		}
	}
	return deltas
}
