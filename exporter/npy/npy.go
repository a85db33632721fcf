// Package npy exports posed vertices as a NumPy array of float32, [N][V][3], computed on the CPU.
package npy

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/internal/npy"
	"github.com/meshexport/meshexport/internal/pages"
	"github.com/meshexport/meshexport/mesh"
)

// batchVectors bounds a batch of frames at 6 MB, unless one frame is larger.
const batchVectors = 1 << 19

// Exporter is the format "npy". It reads the options Clip, Times, FPS, Loop, Skinning, Scale and Up.
type Exporter struct {
	// Array is what to write in place of positions: "normals", or "joints" for their positions.
	Array string
}

// Format implements [exporter.Exporter].
func (Exporter) Format() exporter.Format {
	return exporter.Format{
		Name:       "npy",
		Extensions: []string{".npy"},
		Summary:    "NumPy array of posed vertices, [N][V][3] float32",
		Omits:      "everything but positions",
	}
}

// Validate implements [exporter.Exporter].
func (e Exporter) Validate(m *mesh.Model, opts exporter.Options) error {
	_, err := e.newArray(m, opts)
	return err
}

// EstimateSize implements [exporter.Exporter], exactly.
func (e Exporter) EstimateSize(m *mesh.Model, opts exporter.Options) (int64, error) {
	a, err := e.newArray(m, opts)
	if err != nil {
		return 0, err
	}
	return int64(len(a.header())) + 12*int64(len(a.Times))*int64(a.width), nil
}

// Export implements [exporter.Exporter]. It poses one batch of frames while it writes the one before.
func (e Exporter) Export(ctx context.Context, out exporter.Output, m *mesh.Model, opts exporter.Options) error {
	a, err := e.newArray(m, opts)
	if err != nil {
		return err
	}
	if _, err := out.Write(a.header()); err != nil || a.width == 0 {
		return err
	}
	batch := min(len(a.Times), max(1, batchVectors/a.width))
	var buffers [2][]mesh.Vec3
	var writer errgroup.Group
	for first := 0; first < len(a.Times); first += batch {
		buffer := &buffers[first/batch%2]
		if *buffer == nil {
			*buffer = pages.Make[mesh.Vec3](batch * a.width)
		}
		frames := min(batch, len(a.Times)-first)
		vectors := (*buffer)[:frames*a.width]
		err := a.Poser.Pose(a.output(vectors), frames, func(i int, pose *mesh.Pose) { a.SetPose(pose, first+i) })
		if err := cmp.Or(writer.Wait(), err, ctx.Err()); err != nil {
			return err
		}
		writer.Go(func() error {
			_, err := out.Write(npy.Bytes(vectors))
			return err
		})
	}
	return writer.Wait()
}

// array is one of a poser's outputs, at each of a scene's times.
type array struct {
	*posed.Scene
	width  int // vectors in a frame
	output func([]mesh.Vec3) mesh.Output
}

func (e Exporter) newArray(m *mesh.Model, opts exporter.Options) (array, error) {
	s, err := posed.NewScene(m, opts)
	if err != nil {
		return array{}, err
	}
	switch e.Array {
	case "":
		return array{s, s.VertexCount, func(v []mesh.Vec3) mesh.Output { return mesh.Output{Positions: v} }}, nil
	case "normals":
		return array{s, s.VertexCount, func(v []mesh.Vec3) mesh.Output { return mesh.Output{Normals: v} }}, nil
	case "joints":
		return array{s, len(s.Joints), func(v []mesh.Vec3) mesh.Output { return mesh.Output{Joints: v} }}, nil
	}
	return array{}, fmt.Errorf("the array is %q; it must be normals or joints, or empty for positions", e.Array)
}

func (a array) header() []byte { return npy.Header("<f4", len(a.Times), a.width, 3) }
