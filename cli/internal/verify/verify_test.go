package verify

import (
	"slices"
	"testing"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/exporter/cudaptx"
	"github.com/meshexport/meshexport/internal/devicetest"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

const armature = 8 // the node, in a random rig of the default size

// failures verifies the module of one model against another, and returns the outputs that fail.
func failures(t *testing.T, compiled, model *mesh.Model, opts cudaptx.Options) (outputs []string) {
	t.Helper()
	module, err := cudaptx.Compile(compiled, opts)
	devicetest.Must(t, err)
	text, err := module.Text()
	devicetest.Must(t, err)
	emulator, err := device.Open(device.Emulator)
	devicetest.Must(t, err)
	defer emulator.Close()
	loaded, err := emulator.Load(text)
	devicetest.Must(t, err)
	checks, err := Run(rigtest.Rig(model), loaded, 2000)
	devicetest.Must(t, err)
	for _, check := range checks {
		if check.Fault != "" {
			t.Log(check.Case, check.Fault)
			outputs = append(outputs, check.Output)
		}
	}
	return outputs
}

func TestRightModulesOfOddModelsPass(t *testing.T) {
	for name, tc := range map[string]struct {
		config rigtest.Config
		change func(m *mesh.Model)
		opts   cudaptx.Options
	}{
		"betas beside plain morphs": {config: rigtest.Config{Clips: 1, Dense: 2, Betas: 2}, change: func(*mesh.Model) {}},
		"flattened": {
			config: rigtest.Config{Rigid: 1, Normals: true, Tangents: true},
			change: func(m *mesh.Model) { m.Nodes[armature].Scale[1] = 0 },
		},
		"squeezed to a line": {change: func(m *mesh.Model) { m.Nodes[armature].Scale = mesh.Vec3{1, 0, 0} }},
		"dual quaternions half a turn apart": {
			change: func(m *mesh.Model) { m.Nodes[2].Scale[0] = -1 },
			opts:   cudaptx.Options{Skinning: mesh.DualQuaternion},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := rigtest.Random(tc.config)
			tc.change(m)
			if failed := failures(t, m, m, tc.opts); len(failed) > 0 {
				t.Errorf("%v fail", failed)
			}
		})
	}
}

func TestWrongModulesFail(t *testing.T) {
	for output, change := range map[string]func(m *mesh.Model){
		"normals": func(m *mesh.Model) {
			normal := &m.Meshes[0].Primitives[0].Vertices.Normals[7]
			*normal = normal.Mul(-1)
		},
		"betas": func(m *mesh.Model) {
			channels := m.Clips[0].Channels
			values := channels[len(channels)-1].Values
			for i := range values {
				values[i] += 0.01
			}
		},
	} {
		config := rigtest.Config{Normals: true, Betas: 2, Clips: 1}
		for _, scale := range []mesh.Vec3{{1, 1, 1}, {1, 5e-4, 5e-4}} { // thin, but not flat
			right, wrong := rigtest.Random(config), rigtest.Random(config)
			right.Nodes[armature].Scale, wrong.Nodes[armature].Scale = scale, scale
			change(wrong)
			if !slices.Contains(failures(t, wrong, right, cudaptx.Options{}), output) {
				t.Errorf("wrong %s pass at the scale %v", output, scale)
			}
		}
	}
}
