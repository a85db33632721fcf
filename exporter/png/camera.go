package png

import (
	"cmp"
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/mesh"
)

// The camera is orthographic. It looks at the model's front, +Z, from a little to one side and above.
const (
	yaw, pitch = 0.45, 0.2 // radians
	flatPitch  = 0.55      // for a model that is much wider and deeper than it is tall
	fill       = 0.88      // of the picture's side
)

// aimCamera places a scene so that posing it projects it, and it fits the picture at all its times.
// Positions are then in samples: x and y from the bottom left, and z towards the viewer. None has a z
// beyond half of depth.
func aimCamera(ctx context.Context, s *posed.Scene) (depth float64, err error) {
	size, _, err := measure(ctx, s, 1)
	if err != nil {
		return 0, err
	}
	angle := float32(pitch)
	if 2*size[1] < min(size[0], size[2]) {
		angle = flatPitch
	}
	view := mgl32.HomogRotate3DX(angle).Mul4(mgl32.HomogRotate3DY(-yaw))
	s.Placement = mesh.AffineOf(view)

	size, center, err := measure(ctx, s, len(s.Times))
	scale := fill * sideSamples / max(size[0], size[1])
	if scale > math.MaxFloat32 {
		scale = 1 // the model is one point
	}
	shift := mesh.Vec3{sideSamples / 2, sideSamples / 2, 0}.Sub(center.Mul(scale))
	s.Placement = mesh.AffineOf(mgl32.Translate3D(shift.Elem()).Mul4(mgl32.Scale3D(scale, scale, scale)).Mul4(view))
	return float64(size[2]*scale) + sideSamples, err
}

// measure finds the box around a scene's first frames.
func measure(ctx context.Context, s *posed.Scene, frames int) (size, center mesh.Vec3, err error) {
	const batch = 64
	boxes := make([]mesh.Box, frames)
	for first := 0; first < frames; first += batch {
		some := boxes[first:min(frames, first+batch)]
		err := s.Poser.Pose(mesh.Output{Bounds: some}, len(some), func(i int, pose *mesh.Pose) { s.SetPose(pose, first+i) })
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return size, center, err
		}
	}
	low, high := boxes[0][0], boxes[0][1]
	for _, box := range boxes {
		for axis := range low {
			low[axis], high[axis] = min(low[axis], box[0][axis]), max(high[axis], box[1][axis])
		}
	}
	size = high.Sub(low)
	return size, low.Add(size.Mul(0.5)), nil
}
