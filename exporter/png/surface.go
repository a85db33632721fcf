package png

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/texture"
	"github.com/meshexport/meshexport/internal/parallel"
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
	surfaces := make([]surface, len(s.Parts))
	used := make([]bool, len(s.Model.Images))
	for i, part := range s.Parts {
		p := s.Primitive(part)
		m := posed.Material(s.Model, p.Material)
		surfaces[i] = surface{Material: m, colors: p.Vertices.Colors}
		surfaces[i].oneSided = p.Material != mesh.None && !m.DoubleSided
		if m.EmissiveMap == nil { // with a map, the factor is usually white and most of the map black
			surfaces[i].glow = rgb{m.Emissive[0], m.Emissive[1], m.Emissive[2]}
		}
		if m.BaseColorMap != nil {
			surfaces[i].mapping = posed.NewMapping(p.Vertices, m.BaseColorMap)
			used[m.BaseColorMap.Image] = true
		}
	}

	images, errs := make([]*image.NRGBA, len(used)), make([]error, len(used))
	parallel.For(len(used), func(i int) {
		if used[i] {
			images[i], errs[i] = decode(s.Model.Images[i])
		}
	})
	for i, err := range errs {
		if err != nil {
			warn(texture.Warning(s.Model, i, err))
		}
	}
	for i := range surfaces {
		if surfaces[i].mapping.Exists() {
			surfaces[i].image = images[surfaces[i].BaseColorMap.Image]
		}
	}
	return surfaces
}

func decode(source mesh.Image) (*image.NRGBA, error) {
	decoded, err := texture.Decode(source)
	if pixels, ok := decoded.(*image.NRGBA); ok || err != nil {
		return pixels, err
	}
	if pixels, ok := decoded.(*image.RGBA); ok && pixels.Opaque() {
		return (*image.NRGBA)(pixels), nil
	}
	pixels := image.NewNRGBA(decoded.Bounds())
	switch decoded := decoded.(type) {
	case *image.Paletted:
		expandPalette(pixels, decoded)
	case *image.YCbCr, *image.Gray:
		// Drawing is quick only into RGBA, which is NRGBA where there is no transparency.
		draw.Draw((*image.RGBA)(pixels), pixels.Rect, decoded, pixels.Rect.Min, draw.Src)
	default:
		draw.Draw(pixels, pixels.Rect, decoded, pixels.Rect.Min, draw.Src)
	}
	return pixels, nil
}

// expandPalette is draw.Draw, which would convert a colour for each pixel.
func expandPalette(dst *image.NRGBA, source *image.Paletted) {
	var colors [256]color.NRGBA
	for i, c := range source.Palette[:min(len(colors), len(source.Palette))] {
		colors[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
	}
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		for x := dst.Rect.Min.X; x < dst.Rect.Max.X; x++ {
			dst.SetNRGBA(x, y, colors[source.ColorIndexAt(x, y)])
		}
	}
}
