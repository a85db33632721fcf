// Package verify runs a module's kernels and compares what they give with posing on the CPU.
package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
)

// Check is the comparison of one output over one batch of instances.
type Check struct {
	Case      string
	Entry     string
	Instances int
	Output    string

	// Worst is the largest difference, as a share of what is allowed, so above 1 fails.
	Worst float64

	// Fault, if the check failed, says where.
	Fault string
}

// Run compares a module with the rig that it should have been made from. The error is for a module
// that describes another model, or that cannot be run. The one large batch poses at most
// maxVertices in all.
func Run(rig *mesh.Rig, module *device.Module, maxVertices int) ([]Check, error) {
	if err := compareLayout(rig, module); err != nil {
		return nil, err
	}
	skinning, err := mesh.ParseSkinning(module.Manifest.Skinning)
	if err != nil {
		return nil, err
	}
	v := &verifier{rig: rig, module: module, poser: mesh.NewPoser(rig, skinning), palette: rig.NewPalette()}
	if v.controls, err = controlNames(rig, module.Manifest); err != nil {
		return nil, err
	}
	rest, err := v.expect([]*mesh.Pose{rig.NewPose()}, true)
	if err != nil {
		return nil, err
	}
	v.restSize = size(rest["positions"])

	for _, b := range batches(rig, v.controls, float32(v.restSize), maxVertices) {
		if err := v.run(b); err != nil {
			return nil, fmt.Errorf("%s: %w", b.name, err)
		}
	}
	return v.checks, nil
}

// compareLayout checks all that the module says of the model, as opposed to what it computes.
func compareLayout(rig *mesh.Rig, module *device.Module) error {
	m := module.Manifest
	for _, count := range []struct {
		what          string
		module, model int
	}{
		{"vertices", m.VertexCount, rig.VertexCount},
		{"parts", len(m.Parts), len(rig.Parts)},
		{"joints", len(m.Joints), len(rig.Joints)},
		{"morph targets", len(m.Targets), len(rig.Targets)},
		{"clips", len(m.Clips), len(rig.Clips)},
	} {
		if count.module != count.model {
			return fmt.Errorf("the module has %d %s and the model %d; it is from another model, or another selection of this one",
				count.module, count.what, count.model)
		}
	}
	faces, err := module.Faces()
	if err != nil {
		return err
	}
	want := rig.Faces()
	sameFaces := 3*len(faces) == len(want)
	for i := 0; sameFaces && i < len(faces); i++ {
		sameFaces = faces[i] == [3]uint32(want[3*i:])
	}
	switch {
	case !sameFaces:
		return errDiffer("triangles")
	case !slices.EqualFunc(m.Parts, rig.Parts, func(a manifest.Part, b mesh.Part) bool { return a == manifest.Part(b) }):
		return errDiffer("parts")
	case !slices.EqualFunc(m.Joints, rig.Joints, func(a manifest.Joint, b mesh.Joint) bool { return a.Parent == b.Parent }):
		return errDiffer("joints")
	case !slices.EqualFunc(m.Clips, rig.Clips, func(a manifest.Clip, b mesh.RigClip) bool { return a.Duration == b.Duration }):
		return errDiffer("clips")
	}
	return nil
}

// controlNames returns the buffer of each of the rig's controls. They are what sampling gives after
// the local transforms.
func controlNames(rig *mesh.Rig, m *manifest.Manifest) ([]string, error) {
	sample := m.Entry("sample")
	if sample == nil || len(sample.Outputs) != len(transformOutputs)+len(rig.Controls) {
		return nil, errDiffer("morph inputs")
	}
	return sample.Outputs[len(transformOutputs):], nil
}

func errDiffer(what string) error { return fmt.Errorf("the module's %s are not the model's", what) }

type verifier struct {
	rig      *mesh.Rig
	module   *device.Module
	poser    *mesh.Poser
	controls []string // the buffer of each of the rig's controls
	restSize float64
	checks   []Check

	posed   *mesh.Pose // whose matrices are in palette
	palette *mesh.Palette
}

// run launches a batch once for each of its sets of outputs, since each set has its own kernels.
func (v *verifier) run(b batch) error {
	m := v.module.Manifest
	entry := m.Entry(b.entry)
	if entry == nil {
		return fmt.Errorf("the module has no entry %q", b.entry)
	}
	want, err := v.expect(b.poses, slices.ContainsFunc(slices.Concat(b.outputs...), isPerVertex))
	if err != nil {
		return err
	}
	for _, outputs := range b.outputs {
		outputs = slices.DeleteFunc(slices.Clone(outputs), func(name string) bool { return !slices.Contains(entry.Outputs, name) })
		if len(outputs) == 0 {
			continue
		}
		args := maps.Clone(b.inputs)
		maps.DeleteFunc(args, func(_ string, value any) bool { values, ok := value.([]float32); return ok && len(values) == 0 })
		for _, name := range outputs {
			args[name] = make([]float32, len(want[name]))
		}
		if err := v.module.Run(b.entry, len(b.poses), args); err != nil {
			return err
		}
		for _, name := range outputs {
			check := Check{Case: b.name, Entry: b.entry, Instances: len(b.poses), Output: name}
			v.compare(&check, b.poses, args[name].([]float32), want[name])
			v.add(check)
		}
	}
	return nil
}

// add keeps the worst check of each output in each case.
func (v *verifier) add(check Check) {
	i := slices.IndexFunc(v.checks, func(c Check) bool { return c.Case == check.Case && c.Output == check.Output })
	if i < 0 {
		v.checks = append(v.checks, check)
	} else if check.Worst > v.checks[i].Worst {
		v.checks[i] = check
	}
}

// expect poses on the CPU, and returns each output by name, laid out as the module's are.
func (v *verifier) expect(poses []*mesh.Pose, withVertices bool) (map[string][]float32, error) {
	want := stages(v.rig, v.controls, poses)
	n := len(poses)
	out := mesh.Output{Joints: make([]mesh.Vec3, n*len(v.rig.Joints))}
	if vertices := n * v.rig.VertexCount; withVertices {
		out.Positions, out.Normals = make([]mesh.Vec3, vertices), make([]mesh.Vec3, vertices)
		out.Tangents, out.Bounds = make([]mesh.Vec4, vertices), make([]mesh.Box, n)
	}
	err := v.poser.Pose(out, n, func(i int, pose *mesh.Pose) { pose.Set(poses[i]) })
	want["positions"], want["normals"] = mesh.Floats(out.Positions), mesh.Floats(out.Normals)
	want["tangents"], want["bounds"] = mesh.Floats(out.Tangents), mesh.Floats(out.Bounds)
	want["joints"] = mesh.Floats(out.Joints)
	return want, err
}

// stages returns the buffers that pass between a module's stages.
func stages(rig *mesh.Rig, controls []string, poses []*mesh.Pose) map[string][]float32 {
	var translations, rotations, scales, matrices, weights []float32
	palette := rig.NewPalette()
	for _, pose := range poses {
		for _, local := range pose.Locals {
			q := local.Rotation.Normalize()
			translations = append(translations, local.Translation[:]...)
			rotations = append(rotations, q.V[0], q.V[1], q.V[2], q.W)
			scales = append(scales, local.Scale[:]...)
		}
		rig.Pose(palette, pose)
		matrices = append(matrices, mesh.Floats(palette.Matrices)...)
		weights = append(weights, palette.Weights...)
	}
	all := map[string][]float32{"translations": translations, "rotations": rotations, "scales": scales, "matrices": matrices}
	for _, pose := range poses {
		for c, control := range rig.Controls {
			for _, target := range control.Targets {
				all[controls[c]] = append(all[controls[c]], pose.Weights[target])
			}
		}
	}
	all["weights"] = weights
	return all
}
