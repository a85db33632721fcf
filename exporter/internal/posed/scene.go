// Package posed is what the formats without a rig share: it poses a model at the moments that the
// options ask for, and writes one file or a numbered sequence.
package posed

import (
	"errors"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/mesh"
)

// Scene is a model and the moments at which to pose it.
type Scene struct {
	*mesh.Rig
	Poser     *mesh.Poser
	Times     []float32
	Placement mesh.Affine // of the whole model

	clip     int
	loop     bool
	sequence bool // the files are numbered
}

// NewScene checks the options against the model. It poses nothing.
func NewScene(m *mesh.Model, opts exporter.Options) (*Scene, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	skinning, err := mesh.ParseSkinning(opts.Skinning)
	if err != nil {
		return nil, err
	}
	rig, err := mesh.LayOut(m)
	if err != nil {
		return nil, err
	}
	clip, times, err := opts.Moments(rig.Clips)
	if err != nil {
		return nil, err
	}
	return &Scene{
		Rig: rig, Poser: mesh.NewPoser(rig, skinning), Times: times, Placement: Placement(opts),
		clip: clip, loop: opts.Loop, sequence: opts.FPS != 0 || len(times) > 1,
	}, nil
}

// NewVisibleScene is [NewScene] for a format whose readers refuse an empty file.
func NewVisibleScene(m *mesh.Model, opts exporter.Options) (*Scene, error) {
	s, err := NewScene(m, opts)
	if err == nil && s.VertexCount == 0 {
		return nil, errors.New("the scene has no vertices")
	}
	return s, err
}

// Placement returns the transform that the options Scale and Up stand for.
func Placement(opts exporter.Options) mesh.Affine {
	s := float32(opts.Scale)
	if s == 0 {
		s = 1
	}
	if opts.Up == "z" {
		return mesh.Affine{{s, 0, 0, 0}, {0, 0, -s, 0}, {0, s, 0, 0}}
	}
	return mesh.Affine{{s, 0, 0, 0}, {0, s, 0, 0}, {0, 0, s, 0}}
}

// SetPose makes pose that of one of the scene's times.
func (s *Scene) SetPose(pose *mesh.Pose, frame int) {
	s.Sample(pose, mesh.Playback{Clip: s.clip, Time: s.Times[frame], Loop: s.loop})
	pose.Placement = s.Placement
}
