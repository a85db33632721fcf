package usd_test

import (
	"archive/zip"
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/exporttest"
	"github.com/meshexport/meshexport/exporter/usd"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/internal/testenv"
	"github.com/meshexport/meshexport/mesh"
)

func TestOpenUSDPosesTheCorpusAsTheCPUDoes(t *testing.T) {
	corpus, o := exporttest.Corpus(t), startOpenUSD(t)
	for name, m := range corpus {
		t.Run(name, func(t *testing.T) {
			o.agree(t, usd.Exporter{Zip: true}, m, len(m.Clips)-1)
			if len(m.Clips) > 1 {
				o.agree(t, usd.Exporter{}, m, 0)
			}
		})
	}
}

// turning returns a random skinned model whose one clip turns each joint, and scales none.
func turning(config rigtest.Config) *mesh.Model {
	m := rigtest.Random(config)
	m.Clips = []mesh.Clip{{}}
	for _, joint := range m.Skins[0].Joints {
		m.Clips[0].Channels = append(m.Clips[0].Channels, mesh.Channel{
			Node: joint, Property: mesh.Rotation, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 0.6, 0, 0, 0.8},
		})
	}
	return m
}

func TestOpenUSDPosesAsTheCPUDoes(t *testing.T) {
	o := startOpenUSD(t)
	edited := func(edit func(m *mesh.Model, root *mesh.Node)) *mesh.Model {
		m := turning(rigtest.Config{})
		edit(m, &m.Nodes[m.Skins[0].Joints[0]])
		return m
	}
	for name, m := range map[string]*mesh.Model{
		"every interpolation":    rigtest.Random(rigtest.Config{Clips: 1, Dense: 2, Sparse: 2, Normals: true, Rigid: 2}),
		"twelve influences":      turning(rigtest.Config{Influences: 12, Joints: 30, Scattered: true}),
		"copies of a rigid mesh": turning(rigtest.Config{Rigid: 2, Copies: 3, Sparse: 1}),
		"scales no half holds":   turning(rigtest.Config{Stretched: true, Mirrored: true, Sheared: true, Rigid: 1}),
		"a tiny joint":           edited(func(_ *mesh.Model, root *mesh.Node) { root.Scale = mesh.Vec3{1e-8, 1e-8, 1e-8} }),
		"a scale that grows past a half's range": edited(func(m *mesh.Model, _ *mesh.Node) {
			m.Clips[0].Channels = append(m.Clips[0].Channels, mesh.Channel{
				Node: m.Skins[0].Joints[0], Property: mesh.Scale, Times: []float32{0, 1}, Values: []float32{1e5, 1e5, 1e5, 3e5, 2e5, 1e5},
			})
		}),
		"a bind with no inverse": edited(func(m *mesh.Model, _ *mesh.Node) { m.Skins[0].InverseBinds[1].SetCol(0, mesh.Vec4{}) }),
		"morphed points and lines": func() *mesh.Model {
			m := rigtest.Random(rigtest.Config{Clips: 1, Dense: 1, Sparse: 2, Normals: true, Meshes: 2})
			m.Meshes[0].Primitives[0].Mode, m.Meshes[1].Primitives[0].Mode = mesh.Points, mesh.LineLoop
			return m
		}(),
		"targets that move positions and normals apart": func() *mesh.Model {
			m := rigtest.Random(rigtest.Config{Clips: 1, Dense: 2, Sparse: 2, Normals: true})
			targets := m.Meshes[0].Primitives[0].Vertices.Targets
			targets[0].Normals, targets[3].Normals = targets[3].Normals, targets[0].Normals
			targets[1], targets[2].Positions = mesh.Target{}, mesh.Deltas{}
			return m
		}(),
		"two keys at one time": edited(func(m *mesh.Model, _ *mesh.Node) {
			m.Clips[0].Channels = []mesh.Channel{{
				Node: m.Skins[0].Joints[0], Times: []float32{0, 0.5, 0.5, 1}, Values: []float32{0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3},
			}}
		}),
	} {
		t.Run(name, func(t *testing.T) { o.agree(t, usd.Exporter{}, m, 0) })
	}

	t.Run("a body's shape and correctives", func(t *testing.T) {
		m := turning(rigtest.Config{Betas: 2, Correctives: 9})
		m.Meshes[0].Morphs[0].Weight = 0.7
		for i := range m.Clips[0].Channels {
			m.Clips[0].Channels[i].Interpolation = mesh.Step // correctives are exact only at keys
		}
		o.agree(t, usd.Exporter{}, m, 0)
	})

	t.Run("mirrored joints keep faces outward", func(t *testing.T) {
		p := o.pose(t, exporttest.Export(t, usd.Exporter{}, exporttest.MirroredSkin(), exporter.Options{}))[0]
		if volume := exporttest.Volume(p.positions(), p.Faces); volume <= 0 {
			t.Errorf("the volume is %v", volume)
		}
	})

	t.Run("scale and up", func(t *testing.T) {
		out := exporttest.Export(t, usd.Exporter{}, exporttest.Tetrahedron(), exporter.Options{Scale: 2, Up: "z"})
		want := []mesh.Vec3{{0, 0, 0}, {2, 0, 0}, {0, 0, 2}, {0, -2, 0}}
		if got := o.pose(t, out)[0].positions(); !slices.Equal(got, want) || !strings.Contains(out.Main.String(), `upAxis = "Z"`) {
			t.Errorf("the points are %v, want %v with Z up", got, want)
		}
	})

	t.Run("names stay text", func(t *testing.T) {
		prims := o.pose(t, exporttest.Export(t, usd.Exporter{}, exporttest.Textured(exporttest.AwkwardName), exporter.Options{}))
		want := strings.NewReplacer("\x00", " ", "\xff", "\ufffd").Replace(exporttest.AwkwardName)
		if len(prims) != 1 || prims[0].Name != want {
			t.Errorf("the prims are %v, want one named %q", prims, want)
		}
	})
}

func TestUsdcheckerPasses(t *testing.T) {
	checker := testenv.Tool(t, "usdchecker")
	rigged := rigtest.Random(rigtest.Config{Clips: 1, Sparse: 2, Normals: true, Rigid: 1, Copies: 2})
	textured := exporttest.Textured("skin")
	textured.Materials[0].BaseColorMap = &mesh.Texture{Transform: &mesh.Mat3{0, 2, 0, -3, 0, 0, 0.5, 0, 1}}
	for _, m := range []*mesh.Model{rigged, textured} {
		for _, e := range []usd.Exporter{{}, {Zip: true}} {
			path := exporttest.Save(t, exporttest.Export(t, e, m, exporter.Options{Skinning: "dqs"}))
			if report, err := exec.Command(checker, "--strict", path).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", path, err, report)
			}
		}
	}
}

func TestPackageIsStoredAndAligned(t *testing.T) {
	out := exporttest.Export(t, usd.Exporter{Zip: true}, exporttest.Textured("skin"), exporter.Options{})
	archive, err := zip.NewReader(bytes.NewReader(out.Main.Bytes()), int64(out.Main.Len()))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
		if offset, err := file.DataOffset(); err != nil || offset%64 != 0 || file.Method != zip.Store {
			t.Errorf("%s is at %d, with method %d: %v", file.Name, offset, file.Method, err)
		}
	}
	if want := []string{"model.usda", "model_skin.png"}; !slices.Equal(names, want) || len(out.Side) > 0 {
		t.Errorf("the package has %q and %d side files, want %q alone", names, len(out.Side), want)
	}
}

func TestTextureTransformIsRestatedForUpwardV(t *testing.T) {
	// (u, v) goes to (0.5 - 3v, 2u). With s = u and t = 1 - v, (s, t) goes to (3t - 2.5, 1 - 2s).
	m := exporttest.Textured("skin")
	m.Materials[0].BaseColorMap = &mesh.Texture{Transform: &mesh.Mat3{0, 2, 0, -3, 0, 0, 0.5, 0, 1}}
	text := exporttest.Export(t, usd.Exporter{}, m, exporter.Options{}).Main.String()
	for _, want := range []string{"inputs:scale = (2,3)", "inputs:rotation = -90", "inputs:translation = (-2.5,1)", "st = [(0,1),(1,1),(0,0),(0.25,0.75)]"} {
		if !strings.Contains(text, want) {
			t.Errorf("the layer lacks %q", want)
		}
	}
}

func TestAClipTooLargeToWriteIsRefused(t *testing.T) {
	m := turning(rigtest.Config{Joints: 12_000})
	if err := (usd.Exporter{}).Validate(m, exporter.Options{}); err != nil {
		t.Fatalf("with the same key times: %v", err)
	}
	for i := range m.Clips[0].Channels {
		m.Clips[0].Channels[i].Times = []float32{float32(2 * i), float32(2*i + 1)}
	}
	if err := (usd.Exporter{}).Validate(m, exporter.Options{}); err == nil || !strings.Contains(err.Error(), "24000 samples of 12000 joints") {
		t.Errorf("with times of their own, the error is %v", err)
	}
}

func TestWeightsTooManyToWriteAreRefused(t *testing.T) {
	m := exporttest.Tetrahedron()
	m.Meshes[0].Morphs, m.Meshes[0].Primitives[0].Vertices.Targets = make([]mesh.Morph, 1), make([]mesh.Target, 1)
	m.Nodes, m.Clips = slices.Repeat(m.Nodes, 12_000), []mesh.Clip{{}}
	for i := range m.Nodes {
		m.Clips[0].Channels = append(m.Clips[0].Channels, mesh.Channel{
			Node: i, Property: mesh.Weights, Times: []float32{float32(2 * i), float32(2*i + 1)}, Values: []float32{0, 1},
		})
	}
	if err := (usd.Exporter{}).Validate(m, exporter.Options{}); err == nil || !strings.Contains(err.Error(), "24000 samples of 12000 morph targets") {
		t.Errorf("the error is %v", err)
	}
}

func TestSplinesWithKeysOfTheirOwnShareSamples(t *testing.T) {
	const joints = 50
	m := turning(rigtest.Config{Joints: joints})
	for i := range m.Clips[0].Channels {
		c := &m.Clips[0].Channels[i]
		c.Interpolation, c.Times = mesh.CubicSpline, []float32{float32(i) / 1009, 1 + float32(i)/997}
		c.Values = slices.Concat(make([]float32, 4), c.Values[:4], make([]float32, 8), c.Values[4:], make([]float32, 4))
	}
	text := exporttest.Export(t, usd.Exporter{}, m, exporter.Options{}).Main.String()
	if samples := strings.Count(text, ": [("); samples <= 2*joints || samples > 2*joints+256 {
		t.Errorf("%d keys take %d samples", 2*joints, samples)
	}
}
