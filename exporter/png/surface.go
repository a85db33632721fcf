package png

import (
	"image"

	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/texture"
	"github.com/meshexport/meshexport/mesh"
)

// surface is how one part is coloured.
type surface struct {
	*mesh.Material
	colors   []mesh.Vec4 // by vertex of one copy
	mapping  posed.Mapping
	image    *image.NRGBA // or nil
	oneSided bool
	glow     rgb
}

// newSurfaces returns a surface for each part, with its base colour map decoded.
func newSurfaces(s *posed.Scene, warn func(string)) []surface {
	maps := make([]*mesh.Texture, len(s.Parts))
	for i, part := range s.Parts {
		maps[i] = posed.Material(s.Model, s.Primitive(part).Material).BaseColorMap
	}
	images, warnings := texture.Pixels(s.Model, maps)
	for _, warning := range warnings {
		warn(warning)
	}
	surfaces := make([]surface, len(s.Parts))
	for i, part := range s.Parts {
		p := s.Primitive(part)
		m := posed.Material(s.Model, p.Material)
		next := surface{Material: m, colors: p.Vertices.Colors, oneSided: p.Material != mesh.None && !m.DoubleSided}
		if m.EmissiveMap == nil { // with a map, the factor is usually white and most of the map black
			next.glow = rgb{m.Emissive[0], m.Emissive[1], m.Emissive[2]}
		}
		if next.mapping = posed.NewMapping(p.Vertices, maps[i]); maps[i] != nil && next.mapping.Exists() {
			next.image = images[maps[i].Image]
		}
		surfaces[i] = next
	}
	return surfaces
}
