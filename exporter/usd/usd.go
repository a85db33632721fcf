// Package usd exports a rigged model and one clip as OpenUSD: usda text, or a usdz package.
//
// The stage has one root prim. Under it are the materials, one UsdSkel skeleton for all the skins,
// the skinned meshes, and a tree of Xforms that places the rigid ones.
package usd

import (
	"context"
	"errors"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/texture"
	"github.com/meshexport/meshexport/mesh"
)

// Exporter is the format "usda" or, with Zip, "usdz". It reads the options Clip (by default the
// first), FPS (the stage's frame rate, by default 30), Skinning, Scale and Up.
type Exporter struct {
	Zip bool
}

// Format implements [exporter.Exporter].
func (e Exporter) Format() exporter.Format {
	f := exporter.Format{
		Name:       "usda",
		Extensions: []string{".usda", ".usd"},
		Summary:    "OpenUSD text with UsdSkel, blend shapes, one clip and materials",
		Omits:      "all clips but one, tangents, cameras and lights",
		Rig:        true,
	}
	if e.Zip {
		f.Name, f.Extensions, f.Summary = "usdz", []string{".usdz"}, "usda and its textures in one package"
	}
	return f
}

// Validate implements [exporter.Exporter].
func (Exporter) Validate(m *mesh.Model, opts exporter.Options) error {
	_, err := newStage(m, opts)
	return err
}

// EstimateSize implements [exporter.Exporter].
func (e Exporter) EstimateSize(m *mesh.Model, opts exporter.Options) (int64, error) {
	s, err := newStage(m, opts)
	if err != nil {
		return 0, err
	}
	s.findMaterials(exporter.NewSideNames("model"))
	s.describe()
	size := s.EstimateSize() + s.textures.Size()
	if e.Zip {
		size += int64(1+len(s.textures.Files)) * zipOverhead
	}
	return size, nil
}

// Export implements [exporter.Exporter].
func (e Exporter) Export(ctx context.Context, out exporter.Output, m *mesh.Model, opts exporter.Options) error {
	s, err := newStage(m, opts)
	if err != nil {
		return err
	}
	names := exporter.NewSideNames(out.Name())
	s.findMaterials(names)
	if e.Zip {
		s.textures.Warn(out)
		s.describe()
		return writePackage(ctx, out, names.New("", ".usda"), &s.File, s.textures.Files)
	}
	if err := s.textures.Write(out); errors.Is(err, errors.ErrUnsupported) {
		out.Warn("textures are left out: they need files of their own, and this output is one stream; usdz holds them")
		s.textures = texture.Set{}
	} else if err != nil {
		return err
	}
	s.describe()
	return s.Write(ctx, out)
}
