package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

// Past these limits a module is gigabytes of text, which the driver could not compile.
const (
	maxVertices = 1 << 24
	maxDeltas   = 1 << 27
	maxTracks   = 1 << 24
)

// Check reports why [Generate] would refuse the rig, at little cost. It does not run the steps.
func Check(rig *mesh.Rig, opts Options) error {
	if rig.VertexCount == 0 {
		return errors.New("the model's scene has no vertices to pose")
	}
	deltas := 0
	for _, span := range rig.Spans {
		for _, t := range span.Vertices.Targets {
			deltas += span.Copies * (len(t.Positions.Values) + len(t.Normals.Values) + len(t.Tangents.Values))
		}
	}
	if rig.VertexCount > maxVertices || deltas > maxDeltas {
		return fmt.Errorf("the scene has %d vertices and %d morph deltas, counting each use of a mesh, but a module holds at most %d and %d; choose fewer meshes",
			rig.VertexCount, deltas, maxVertices, maxDeltas)
	}
	if tracks := (len(rig.Clips) + 1) * tracksPerClip(rig); tracks > maxTracks {
		return fmt.Errorf("%d clips of %d joints and %d morph targets need %d tracks, but a module holds at most %d; choose fewer clips",
			len(rig.Clips), len(rig.Joints), len(rig.Targets), tracks, maxTracks)
	}
	if opts.Half {
		if err := checkFitsHalf(rig, opts.Skinning); err != nil {
			return err
		}
	}
	return checkWeights(rig)
}

// maxHalf is the largest f16.
const maxHalf = 65504

// checkFitsHalf refuses a rig whose rest pose would be infinite in f16.
func checkFitsHalf(rig *mesh.Rig, skinning mesh.Skinning) error {
	box := make([]mesh.Box, 1)
	if err := mesh.NewPoser(rig, skinning).Animate(mesh.Output{Bounds: box}, mesh.Playback{Clip: mesh.None}); err != nil {
		return err
	}
	if reach := max(-slices.Min(box[0][0][:]), slices.Max(box[0][1][:])); reach > maxHalf {
		return fmt.Errorf("a vertex has a coordinate of %g, but f16 holds only ±%d; use f32", reach, maxHalf)
	}
	return nil
}

// checkWeights refuses a model whose own morph weights, at rest or in a clip, are past the f16
// that tensor cores multiply.
func checkWeights(rig *mesh.Rig) error {
	check := func(target int, weight float32) error {
		if max(weight, -weight) > maxHalf {
			return fmt.Errorf("morph target %d (%q) has the weight %g, but a module takes weights within ±%d", target, rig.Targets[target].Name, weight, maxHalf)
		}
		return nil
	}
	var err error
	for t, target := range rig.Targets {
		err = cmp.Or(err, check(t, target.Weight))
	}
	for _, clip := range rig.Clips {
		for _, track := range clip.Tracks {
			for i := 0; track.Property == mesh.Weights && i < len(track.Values) && err == nil; i++ {
				if isTangent := track.Interpolation == mesh.CubicSpline && i/track.Width%3 != 1; !isTangent {
					err = check(track.Index+i%track.Width, track.Values[i])
				}
			}
		}
	}
	return err
}
