package mesh

import (
	"slices"
	"sync"

	"github.com/meshexport/meshexport/internal/vecloop"
)

// deformer is one goroutine's working memory.
type deformer struct {
	blended [tileSize]vecloop.Matrix
	motions [tileSize]vecloop.Dual
	morphed [attributeCount][lanes]vecloop.Tile
	padded  [attributeCount]vecloop.Tile // rest values that are not a whole tile of Vec3
	posed   vecloop.Tile                 // positions that are wanted only for their bounds
	turned  vecloop.Tile                 // tangents, less their handedness
	bounds  [maxGroup]Box

	*group
	out *Output
	spanData
}

// spanData is what the output needs of the current span.
type spanData struct {
	*Span
	skin    tiledSkin // nil if rigid
	normals []Vec3
	wanted  [attributeCount]bool
	morphs  [attributeCount]*vecloop.Morphs // nil where no weight moves the attribute
}

var deformers = sync.Pool{New: func() any { return new(deformer) }}

func (d *deformer) release() {
	d.group, d.out, d.spanData = nil, nil, spanData{}
	deformers.Put(d)
}

// deformRange deforms the tiles that start within a range of the output's vertices.
func (d *deformer) deformRange(start, end int) {
	spans := d.rig.Spans
	for s := d.rig.spanIndex(start); s < len(spans) && spans[s].FirstVertex < end; s++ {
		d.enter(&spans[s], d.shapes[s])
		count := len(d.Vertices.Positions)
		for c := max(0, start-d.FirstVertex) / count; c < d.Copies && d.FirstVertex+c*count < end; c++ {
			base := d.FirstVertex + c*count
			for tile := ceilDiv(max(0, start-base), tileSize); tile*tileSize < min(count, end-base); tile++ {
				d.deformTile(c, tile)
			}
		}
	}
}

func (d *deformer) enter(span *Span, shape *shape) {
	d.spanData = spanData{Span: span, wanted: [...]bool{
		positions: len(d.out.Positions)+len(d.out.Bounds) > 0,
		normals:   len(d.out.Normals) > 0,
		tangents:  len(d.out.Tangents) > 0 && len(span.Vertices.Tangents) > 0,
	}}
	if span.Skinned {
		d.skin = shape.skin()
	}
	if d.wanted[normals] {
		d.normals = shape.normals()
	}
	morphed := slices.ContainsFunc(d.weights[:ceilDiv(d.count, lanes)], func(weights [][lanes]float32) bool {
		return slices.ContainsFunc(weights[span.FirstTarget:][:len(span.Vertices.Targets)],
			func(w [lanes]float32) bool { return w != [lanes]float32{} })
	})
	for a, morphs := range shape.morphs {
		if morphed && morphs != nil && d.wanted[a] {
			d.morphs[a] = morphs()
		}
	}
}

func (d *deformer) deformTile(copyIndex, tile int) {
	v := d.Vertices
	first := tile * tileSize
	size := min(tileSize, len(v.Positions)-first)

	var rest [attributeCount]*vecloop.Tile
	rest[positions] = d.whole(positions, v.Positions[first:])
	if d.wanted[normals] {
		rest[normals] = d.whole(normals, d.normals[first:])
	}
	if d.wanted[tangents] {
		rest[tangents] = &d.padded[tangents]
		for i, tangent := range v.Tangents[first:][:size] {
			rest[tangents][i] = tangent.Vec3()
		}
	}
	firstBind, slots := d.FirstBind+copyIndex, rigidTile()[:size]
	if d.Skinned {
		firstBind, slots = d.FirstBind, d.skin[tile]
	}

	for index := range d.count {
		source := rest
		for a, morphs := range d.morphs {
			if morphs == nil || !morphs.Moves(tile) {
				continue
			}
			if index%lanes == 0 {
				morphs.Apply(d.morphed[a][:min(lanes, d.count-index)], rest[a], tile, d.weights[index/lanes][d.FirstTarget:])
			}
			source[a] = &d.morphed[a][index%lanes]
		}
		at := (d.first+index)*d.rig.VertexCount + d.FirstVertex + copyIndex*len(v.Positions) + first
		d.skinTile(index, &source, firstBind, slots, first, size, at)
	}
}

// whole returns the tile that starts a slice, padded if need be.
func (d *deformer) whole(a attribute, values []Vec3) *vecloop.Tile {
	if len(values) >= tileSize {
		return (*vecloop.Tile)(values)
	}
	copy(d.padded[a][:], values)
	return &d.padded[a]
}

// skinTile writes one member's share of a tile, whose first vertex goes to out[at].
func (d *deformer) skinTile(index int, source *[attributeCount]*vecloop.Tile, firstBind int, slots []vecloop.Slot, first, size, at int) {
	m, out := &d.members[index], d.out
	posed := posedTile{positions: d.posed[:size]}
	if len(out.Positions) > 0 {
		posed.positions = out.Positions[at:][:size]
	}
	if d.wanted[normals] {
		posed.normals = out.Normals[at:][:size]
	}
	if d.wanted[tangents] {
		posed.tangents = out.Tangents[at:][:size]
	} else if len(out.Tangents) > 0 {
		clear(out.Tangents[at:][:size])
	}

	if d.skinning == DualQuaternion && len(slots) > size {
		d.blendLinearly(&posed, source, m.dual.stretches[firstBind:], slots, first)
		d.moveRigidly(&posed, m.dual.rigids[firstBind:], slots)
	} else {
		d.blendLinearly(&posed, source, m.matrices[firstBind:], slots, first)
	}
	if len(out.Bounds) > 0 {
		vecloop.Extend((*[2]Vec3)(&d.bounds[index]), posed.positions)
	}
}

// posedTile is where a tile's results go. Normals and tangents are nil unless they are wanted.
type posedTile struct {
	positions, normals []Vec3
	tangents           []Vec4
}

func (d *deformer) blendLinearly(dst *posedTile, source *[attributeCount]*vecloop.Tile, matrices []vecloop.Matrix, slots []vecloop.Slot, first int) {
	if dst.normals == nil && dst.tangents == nil {
		vecloop.Skin(dst.positions, source[positions], matrices, slots)
		return
	}
	vecloop.Blend(d.blended[:len(dst.positions)], matrices, slots)
	if d.wanted[positions] {
		vecloop.Points(dst.positions, source[positions], &d.blended)
	}
	if dst.normals != nil {
		vecloop.Normals(dst.normals, source[normals], &d.blended)
	}
	if dst.tangents != nil {
		vecloop.Tangents(dst.tangents, source[tangents], d.Vertices.Tangents[first:], &d.blended)
	}
}

// moveRigidly is the second phase of dual quaternion skinning.
func (d *deformer) moveRigidly(posed *posedTile, rigids []vecloop.Dual, slots []vecloop.Slot) {
	vecloop.SumDuals(d.motions[:len(posed.positions)], rigids, slots)
	if d.wanted[positions] {
		vecloop.Move(posed.positions, &d.motions, true)
	}
	vecloop.Move(posed.normals, &d.motions, false)

	turned := d.turned[:len(posed.tangents)]
	for i := range turned {
		turned[i] = Vec3(posed.tangents[i][:])
	}
	vecloop.Move(turned, &d.motions, false)
	for i := range turned {
		copy(posed.tangents[i][:], turned[i][:])
	}
}
