// Package png exports a shaded preview of the posed model, so that people can look at a result.
package png

import (
	"context"
	"image"
	"io"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/mesh"
)

const (
	side = 768 // a picture's width and height in pixels

	samples     = 3 // across a pixel, and up it
	sideSamples = side * samples
)

// Exporter is the format "png". It reads the options Clip, Times, FPS, Loop and Skinning.
type Exporter struct{}

// Format implements [exporter.Exporter].
func (Exporter) Format() exporter.Format {
	return exporter.Format{
		Name:       "png",
		Extensions: []string{".png"},
		Summary:    "shaded preview of the posed model",
		Omits:      "everything but a picture",
	}
}

// Validate implements [exporter.Exporter].
func (Exporter) Validate(m *mesh.Model, opts exporter.Options) error {
	_, err := newScene(m, opts)
	return err
}

// EstimateSize implements [exporter.Exporter]. It gives a typical size, since a picture's own
// depends on how it compresses.
func (Exporter) EstimateSize(m *mesh.Model, opts exporter.Options) (int64, error) {
	s, err := newScene(m, opts)
	if err != nil {
		return 0, err
	}
	return int64(len(s.Times)) * side * side / 8, nil
}

// Export implements [exporter.Exporter]. The frames of a sequence share one camera.
func (Exporter) Export(ctx context.Context, out exporter.Output, m *mesh.Model, opts exporter.Options) error {
	s, err := newScene(m, opts)
	if err != nil {
		return err
	}
	depth, err := aimCamera(ctx, s)
	if err != nil {
		return err
	}
	r := &renderer{Frame: s.NewFrame(true), surfaces: newSurfaces(s, out.Warn), depthScale: layerDepth / depth}
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	return r.Each(ctx, out, func(w io.Writer) error {
		if err := r.render(ctx, picture); err != nil {
			return err
		}
		return encode(w, picture)
	})
}

// newScene leaves out Scale and Up, since the picture is always upright and fitted.
func newScene(m *mesh.Model, opts exporter.Options) (*posed.Scene, error) {
	opts.Scale, opts.Up = 0, ""
	return posed.NewVisibleScene(m, opts)
}
