package verify

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/mesh"
)

// batch is one call of an entry, and the poses that its inputs stand for.
type batch struct {
	name, entry string
	inputs      device.Args
	poses       []*mesh.Pose
	outputs     [][]string // each set is asked for in a call of its own
}

// Deforming costs the most to emulate, and does not depend on where its matrices came from. So a
// few instances go through to vertices, and many stop at the matrices.
const (
	fewInstances  = 3
	manyInstances = 37
	largeBatch    = 259 // enough that blocks loop over instances, and ragged
	timesPerClip  = 64
)

var (
	transformOutputs = []string{"translations", "rotations", "scales"}

	skeletonOutputs = [][]string{{"matrices", "weights", "joints"}, {"joints"}}
	allOutputs      = [][]string{{"matrices", "weights", "joints", "positions", "normals", "tangents", "bounds"}}
	positionsAlone  = [][]string{{"positions"}}
	vertexOutputs   = [][]string{{"positions"}, {"positions", "normals"}, {"normals", "tangents"}, {"bounds"}}
)

// maker makes the same batches for the same rig every time.
type maker struct {
	rig      *mesh.Rig
	controls []string
	size     float32 // of the rest pose
	random   *rand.Rand
}

func batches(rig *mesh.Rig, controls []string, size float32, maxVertices int) []batch {
	k := maker{rig, controls, size, rand.New(rand.NewPCG(1, 1))}
	all := []batch{k.played("rest pose", "animate", allOutputs, []mesh.Playback{{Clip: mesh.None}})}
	if len(rig.Clips) > 0 {
		clips, fades := k.everyClip(false), k.fades(manyInstances)
		all = append(all,
			k.played("sampled clips", "sample", [][]string{slices.Concat(transformOutputs, controls)}, slices.Concat(clips, fades)),
			k.played("clips", "animate", skeletonOutputs, clips),
			k.played("loops", "animate", skeletonOutputs, k.everyClip(true)),
			k.played("cross-fades", "animate", skeletonOutputs, fades),
			k.placed(k.played("placed clips", "animate", positionsAlone, k.fades(fewInstances))),
		)
	}
	all = append(all,
		k.placed(k.posed("random quaternions", "rotations", allOutputs, fewInstances)),
		k.posed("random axis-angles", "axis_angles", skeletonOutputs, manyInstances),
		k.posed("random rotation matrices", "rotation_matrices", skeletonOutputs, manyInstances),
		k.deformed("random matrices", vertexOutputs, fewInstances),
	)
	if n := min(largeBatch, maxVertices/max(rig.VertexCount, 1)); n > fewInstances {
		all = append(all, k.deformed("a large batch", vertexOutputs, n))
	}
	return all
}

func (k maker) between(low, high float32) float32 { return low + (high-low)*k.random.Float32() }

func (k maker) vector(reach float32) mesh.Vec3 {
	return mesh.Vec3{k.between(-reach, reach), k.between(-reach, reach), k.between(-reach, reach)}
}

// everyClip spreads times over each clip and a little past its ends, or over several loops of it.
func (k maker) everyClip(loop bool) (playbacks []mesh.Playback) {
	first, last := float32(-0.05), float32(1.05)
	if loop {
		first, last = -1, 3
	}
	for c, clip := range k.rig.Clips {
		for i := range timesPerClip {
			share := first + (last-first)*(float32(i)+k.random.Float32())/timesPerClip
			playbacks = append(playbacks, mesh.Playback{Clip: c, Time: share * clip.Duration, Loop: loop})
		}
	}
	return playbacks
}

func (k maker) fades(n int) []mesh.Playback {
	moment := func() (clip int, time float32, loop bool) {
		clip = k.random.IntN(len(k.rig.Clips))
		return clip, k.between(0, 1.5*k.rig.Clips[clip].Duration), k.random.IntN(2) == 1
	}
	playbacks := make([]mesh.Playback, n)
	for i := range playbacks {
		p := &playbacks[i]
		p.Clip, p.Time, p.Loop = moment()
		p.NextClip, p.NextTime, p.NextLoop = moment()
		p.Fade = k.between(0, 1)
	}
	return playbacks
}

func (k maker) played(name, entry string, outputs [][]string, playbacks []mesh.Playback) batch {
	var times, nextTimes, fades []float32
	var clips, nextClips, loops, nextLoops []int32
	asInt := map[bool]int32{true: 1}
	b := batch{name: name, entry: entry, outputs: outputs}
	for _, p := range playbacks {
		times, nextTimes, fades = append(times, p.Time), append(nextTimes, p.NextTime), append(fades, p.Fade)
		clips, nextClips = append(clips, int32(p.Clip)), append(nextClips, int32(p.NextClip))
		loops, nextLoops = append(loops, asInt[p.Loop]), append(nextLoops, asInt[p.NextLoop])
		pose := k.rig.NewPose()
		k.rig.Sample(pose, p)
		b.poses = append(b.poses, pose)
	}
	b.inputs = device.Args{"times": times, "clips": clips, "loops": loops}
	if slices.Max(fades) > 0 {
		b.inputs["fades"], b.inputs["next_times"] = fades, nextTimes
		b.inputs["next_clips"], b.inputs["next_loops"] = nextClips, nextLoops
	}
	return b
}

// placed turns and moves each instance of a batch.
func (k maker) placed(b batch) batch {
	var placements []mesh.Affine
	var offsets []mesh.Vec3
	for _, pose := range b.poses {
		place := mesh.Transform{Translation: k.vector(k.size), Rotation: mesh.AxisAngle(k.vector(2)), Scale: mesh.Vec3{1, 1, 1}}
		offset := k.vector(k.size)
		placements, offsets = append(placements, place.Affine()), append(offsets, offset)
		place.Translation = place.Translation.Add(offset)
		pose.Placement = place.Affine()
	}
	b.inputs["placements"], b.inputs["offsets"] = mesh.Floats(placements), mesh.Floats(offsets)
	return b
}

// posed bends, stretches and morphs the rest pose at random, and gives its rotations in one of the
// three forms. Each change is modest, so that no blend of matrices collapses and leaves no normal.
func (k maker) posed(name, rotationInput string, outputs [][]string, n int) batch {
	b := batch{name: name, entry: "pose", outputs: outputs}
	rotations := map[string][]float32{}
	for range n {
		pose := k.rig.NewPose()
		for j := range pose.Locals {
			local := &pose.Locals[j]
			turn := axisAngleOf(local.Rotation.Normalize().Mul(mesh.AxisAngle(k.vector(0.2))))
			local.Rotation = mesh.AxisAngle(turn)
			local.Translation = local.Translation.Add(k.vector(0.05 * local.Translation.Len()))
			for axis := range local.Scale {
				local.Scale[axis] *= k.between(0.98, 1.02)
			}
			rowMajor := local.Rotation.Mat4().Mat3().Transpose()
			rotations["axis_angles"] = append(rotations["axis_angles"], turn[:]...)
			rotations["rotation_matrices"] = append(rotations["rotation_matrices"], rowMajor[:]...)
		}
		for _, control := range k.rig.Controls {
			for _, target := range control.Targets {
				pose.Weights[target] = k.between(-0.1, 0.4)
			}
		}
		b.poses = append(b.poses, pose)
	}
	locals := stages(k.rig, k.controls, b.poses)
	rotations["rotations"] = locals["rotations"]
	b.inputs = device.Args{rotationInput: rotations[rotationInput], "translations": locals["translations"], "scales": locals["scales"]}
	for _, name := range k.controls {
		b.inputs[name] = locals[name]
	}
	return b
}

func axisAngleOf(q mesh.Quat) mesh.Vec3 {
	sine := q.V.Len()
	if sine == 0 {
		return mesh.Vec3{}
	}
	return q.V.Mul(2 * float32(math.Atan2(float64(sine), float64(q.W))) / sine)
}

func (k maker) deformed(name string, outputs [][]string, n int) batch {
	b := k.posed(name, "rotations", outputs, n)
	palettes := stages(k.rig, k.controls, b.poses)
	b.entry, b.inputs = "deform", device.Args{"matrices": palettes["matrices"], "weights": palettes["weights"]}
	return b
}
