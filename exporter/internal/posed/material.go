package posed

import "github.com/meshexport/meshexport/mesh"

// Material returns a primitive's material, which the caller must not change. One with none is plain white.
func Material(m *mesh.Model, index int) *mesh.Material {
	if index != mesh.None {
		return &m.Materials[index]
	}
	return &plain
}

var plain = mesh.Material{BaseColor: mesh.Vec4{1, 1, 1, 1}, Roughness: 0.5}

// Mapping gives the place in a texture of each vertex of a span. Two that are equal agree.
type Mapping struct {
	uvs       *[]mesh.Vec2
	transform mesh.Mat3
	moved     bool // by transform
}

// NewMapping returns the mapping of a texture, or of the first UV set if the texture is nil.
func NewMapping(v *mesh.Vertices, t *mesh.Texture) (m Mapping) {
	set := 0
	if t != nil {
		set = t.UVSet
		if t.Transform != nil {
			m.transform, m.moved = *t.Transform, true
		}
	}
	if set < 0 || set >= len(v.UVs) || len(v.UVs[set]) == 0 {
		return Mapping{}
	}
	m.uvs = &v.UVs[set]
	return m
}

// Exists reports whether the vertices have the coordinates that the texture needs.
func (m *Mapping) Exists() bool { return m.uvs != nil }

// At returns the coordinates of a vertex of one copy, from the bottom left of the image.
func (m *Mapping) At(vertex int) mesh.Vec2 {
	uv := (*m.uvs)[vertex]
	if t := &m.transform; m.moved {
		uv = mesh.Vec2{t[0]*uv[0] + t[3]*uv[1] + t[6], t[1]*uv[0] + t[4]*uv[1] + t[7]}
	}
	return mesh.Vec2{uv[0], 1 - uv[1]}
}
