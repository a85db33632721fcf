package gltf

import (
	"fmt"

	"github.com/qmuntal/gltf"

	"github.com/meshexport/meshexport/mesh"
)

// sharedVertices gives one [mesh.Vertices] to all the primitives that name the same accessors.
type sharedVertices struct {
	uses  []int32 // by accessor: how many primitives take their positions from it
	byKey map[string]*mesh.Vertices
}

func positionUses(meshes []meshJSON, accessors int) []int32 {
	uses := make([]int32, accessors)
	for _, m := range meshes {
		for i := range m.primitives {
			if positions, ok := m.primitives[i].attributes.get(gltf.POSITION); ok {
				uses[positions]++
			}
		}
	}
	return uses
}

func (s sharedVertices) read(r *reader, p *primitive, positions int) *mesh.Vertices {
	if s.uses[positions] == 1 {
		return r.vertices(p, positions)
	}
	key := p.vertexKey()
	if s.byKey[key] == nil {
		s.byKey[key] = r.vertices(p, positions)
	}
	return s.byKey[key]
}

// vertexKey is the same for primitives whose vertices are the same.
func (p *primitive) vertexKey() string {
	key := p.attributes.appendKey(make([]byte, 0, 128))
	for _, target := range p.targets {
		key = target.appendKey(key)
	}
	if p.draco != nil {
		key = p.draco.ids.appendKey(fmt.Appendf(key, "draco %d", p.draco.stream.view))
	}
	return string(key)
}
