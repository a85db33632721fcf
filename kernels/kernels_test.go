package kernels

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/devicetest"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// fewBlocks makes each block loop over several chunks or tiles, as it does in a large launch.
func fewBlocks(s *schedule) { s.turns = 100 }

// edgeCases are the rigs and options that take each path through the generator.
var edgeCases = []struct {
	name      string
	config    rigtest.Config
	opts      Options
	instances int
}{
	{"one vertex", rigtest.Config{Vertices: 1, Joints: 1, Influences: 1}, Options{}, 1},
	{"no instances", rigtest.Config{}, Options{Bounds: true}, 0},
	{"a full tile", rigtest.Config{Vertices: 256, Clips: 1}, Options{}, 16},
	{"one past a tile", rigtest.Config{Vertices: 257, Clips: 1}, Options{}, 17},
	{"blocks loop", rigtest.Config{Vertices: 301, Dense: 2, Sparse: 3, Normals: true, Tangents: true, Clips: 3}, Options{Bounds: true, tune: fewBlocks}, 290},
	{"12 influences", rigtest.Config{Vertices: 400, Joints: 30, Influences: 12, Sparse: 5, Clips: 1}, Options{}, 5},
	{"a long chain", rigtest.Config{Joints: 200, Depth: 200, Clips: 1}, Options{}, 3},
	{"1,500 scattered joints", rigtest.Config{Vertices: 600, Joints: 1500, Influences: 12, Scattered: true, Dense: 3, Tangents: true, Normals: true, Clips: 1}, Options{}, 3},
	{"more joints than shared memory holds", rigtest.Config{Vertices: 300, Joints: 2500, Clips: 1}, Options{}, 2},
	{"tiles cut short by their joints", rigtest.Config{Vertices: 3000, Joints: 250, Clips: 1}, Options{}, 2},
	{"more targets than are staged", rigtest.Config{Vertices: 120, Sparse: 260, Normals: true, Clips: 1}, Options{}, 6},
	{"large and small meshes", rigtest.Config{Vertices: 2100, Meshes: 2, Rigid: 3, Copies: 4, Sparse: 2, Clips: 1}, Options{Bounds: true}, 2},
	{"stretched, mirrored and sheared", rigtest.Config{Stretched: true, Mirrored: true, Sheared: true, Rigid: 2, Normals: true, Tangents: true, Clips: 3}, Options{}, 9},
	{"shifts and correctives", rigtest.Config{Betas: 3, Correctives: 12, Dense: 1, Clips: 2}, Options{}, 7},
	{"dense targets on tensor cores", rigtest.Config{Vertices: 211, Dense: 45, Normals: true, Clips: 1}, Options{Bounds: true, tune: fewBlocks}, 261},
	{"blocks of targets on tensor cores", rigtest.Config{Vertices: 300, Dense: 14, Sparse: 9, Normals: true, Tangents: true, Clips: 1}, Options{tune: fewBlocks}, 70},
	{"dense targets without tensor cores", rigtest.Config{Vertices: 211, Dense: 45, Clips: 1}, Options{Target: ptx.SM75}, 5},
	{"f16", rigtest.Config{Vertices: 777, Dense: 2, Normals: true, Tangents: true, Clips: 1}, Options{Half: true, Bounds: true, tune: fewBlocks}, 263},
	{"f16 on tensor cores", rigtest.Config{Vertices: 103, Dense: 41, Clips: 1}, Options{Half: true}, 9},
	{"dual quaternions", rigtest.Config{Vertices: 300, Joints: 20, Depth: 9, Influences: 6, Stretched: true, Mirrored: true, Rigid: 1, Dense: 2, Normals: true, Tangents: true, Clips: 3}, Options{Skinning: mesh.DualQuaternion, Bounds: true}, 18},
	{"dual quaternions on tensor cores", rigtest.Config{Dense: 41, Clips: 1}, Options{Skinning: mesh.DualQuaternion}, 4},
	{"the oldest target", rigtest.Config{Vertices: 333, Sparse: 4, Normals: true, Tangents: true, Clips: 3}, Options{Target: ptx.SM50, Bounds: true, Half: true, tune: fewBlocks}, 135},
	{"sm_90", rigtest.Config{Vertices: 600, Sparse: 4, Normals: true, Tangents: true, Clips: 1}, Options{Target: ptx.SM90, tune: fewBlocks}, 135},
}

func TestEdgeCasesMatchTheCPU(t *testing.T) {
	onEachDevice(t, func(t *testing.T, d *device.Device) {
		for _, tc := range edgeCases {
			t.Run(tc.name, func(t *testing.T) {
				checkAnimate(t, d, rigtest.Rig(rigtest.Random(tc.config)), tc.opts, tc.instances)
			})
		}
	})
}

// randomCase returns a rig of up to that many vertices in each mesh, and options for it.
func randomCase(r *rand.Rand, vertices int) (*mesh.Rig, Options) {
	coin := func() bool { return r.IntN(2) == 0 }
	pick := func(choices ...int) int { return choices[r.IntN(len(choices))] }
	config := rigtest.Config{
		Seed: r.Uint64(), Vertices: 1 + r.IntN(vertices), Meshes: 1 + r.IntN(2), Joints: 1 + r.IntN(70), Influences: 1 + r.IntN(9),
		Scattered: r.IntN(4) == 0, Dense: pick(0, 0, 1, 2, 12, 20, 50), Sparse: pick(0, 0, 3, 30), Normals: coin(), Tangents: coin(),
		Rigid: r.IntN(3), Copies: r.IntN(3), Clips: r.IntN(4), Stretched: coin(), Mirrored: coin(),
	}
	return rigtest.Rig(rigtest.Random(config)), Options{Half: r.IntN(4) == 0, Bounds: r.IntN(4) == 0}
}

func TestRandomRigsMatchTheCPU(t *testing.T) {
	onEachDevice(t, func(t *testing.T, d *device.Device) {
		for seed := range uint64(16) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(seed, 0))
				rig, opts := randomCase(r, 600)
				opts.tune = fewBlocks
				checkAnimate(t, d, rig, opts, 1+r.IntN(160))
			})
		}
	})
}

var spillRigs = flag.Uint64("rigs", 12, "how many random rigs to assemble")

func TestNothingSpills(t *testing.T) {
	check := func(name string, build func() (*mesh.Rig, Options)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			set, err := Generate(build())
			must(t, err)
			devicetest.Assemble(t, moduleText(t, set), ptx.SM90)
		})
	}
	for _, tc := range edgeCases {
		check(tc.name, func() (*mesh.Rig, Options) { return rigtest.Rig(rigtest.Random(tc.config)), tc.opts })
	}
	for seed := range *spillRigs {
		check(fmt.Sprint(seed), func() (*mesh.Rig, Options) { return randomCase(rand.New(rand.NewPCG(seed, 1)), 3000) })
	}
}

func TestRigsPastALimitAreRefused(t *testing.T) {
	for cause, change := range map[string]func(m *mesh.Model){
		"no vertices":       func(m *mesh.Model) { m.Scene = []int{} },
		"20000000 vertices": func(m *mesh.Model) { repeatMesh(m, 200_000) },
		"morph deltas":      func(m *mesh.Model) { repeatMesh(m, 100_000) },
		"weight 70000":      func(m *mesh.Model) { m.Meshes[0].Morphs[3].Weight = 70_000 },
		"weight -80000": func(m *mesh.Model) {
			node := slices.IndexFunc(m.Nodes, func(n mesh.Node) bool { return n.Mesh == 0 })
			m.Clips = []mesh.Clip{{Channels: []mesh.Channel{{Node: node, Property: mesh.Weights, Times: []float32{0}, Values: append(make([]float32, 19), -80_000)}}}}
		},
		"reserved": func(m *mesh.Model) { m.Meshes[0].Morphs[0].Control = "bounds" },
		"tracks":   func(m *mesh.Model) { m.Clips = make([]mesh.Clip, 500_000) },
	} {
		m := rigtest.Random(rigtest.Config{Dense: 20})
		change(m)
		if _, err := Generate(rigtest.Rig(m), Options{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: the error is %v", cause, err)
		}
	}
}

func TestHalfRefusesWhatWouldOverflow(t *testing.T) {
	m := rigtest.Random(rigtest.Config{})
	m.Nodes[0].Translation[1] = -2e5
	if err := Check(rigtest.Rig(m), Options{Half: true}); err == nil || !strings.Contains(err.Error(), "use f32") {
		t.Errorf("the error is %v", err)
	}
}

func repeatMesh(m *mesh.Model, copies int) {
	for i := range m.Nodes {
		if m.Nodes[i].Mesh != mesh.None {
			m.Nodes[i].Copies = slices.Repeat([]mesh.Transform{mesh.Identity()}, copies)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for name, m := range map[string]func() *mesh.Model{
		"character": func() *mesh.Model {
			return rigtest.Random(rigtest.Config{Vertices: 15_000, Joints: 160, Influences: 6, Sparse: 50, Clips: 2})
		},
		"scan": func() *mesh.Model { return rigtest.Random(rigtest.Config{Vertices: 1_000_000, Joints: 60}) },
		"body": func() *mesh.Model { return rigtest.Body(rigtest.BodyVertices) },
	} {
		b.Run(name, func(b *testing.B) {
			rig := rigtest.Rig(m())
			for b.Loop() {
				_, err := Generate(rig, Options{})
				must(b, err)
			}
		})
	}
}
