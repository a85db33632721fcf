package kernels

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/devicetest"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
	"github.com/meshexport/meshexport/ptx/ptxmath"
)

const stepGrowth = 1.5

// everyKindOfStep uses all that a step can, in steps that do not commute, with the stages interleaved.
func everyKindOfStep(vertices int) []Step {
	eachAxis := func(f func(b *ptx.Builder, v *Vertex, axis int) ptx.Value) func(*ptx.Builder, *Vertex) {
		return func(b *ptx.Builder, v *Vertex) {
			for axis := range v.Position {
				v.Position[axis] = f(b, v, axis)
			}
		}
	}
	ofVertex := func(b *ptx.Builder, v *Vertex, buffer string, axis int) ptx.Address {
		return b.Index(v.Buffer(buffer), v.Index, 12).Plus(4 * axis)
	}
	return []Step{{
		Name: "nudge", Stage: AfterSkinning,
		Buffers: []manifest.Buffer{{Name: "nudges", Type: manifest.F32, Shape: []int{vertices, 3}, Shared: true}},
		Emit: eachAxis(func(b *ptx.Builder, v *Vertex, axis int) ptx.Value {
			return b.Add(v.Position[axis], b.Load(ptx.F32, ofVertex(b, v, "nudges", axis)))
		}),
	}, {
		Name: "grow", Stage: BeforeSkinning,
		Scalars: []manifest.Scalar{{Name: "growth", Type: manifest.F32, Default: stepGrowth}},
		Emit: eachAxis(func(b *ptx.Builder, v *Vertex, axis int) ptx.Value {
			return b.Mul(v.Position[axis], v.Scalar("growth"))
		}),
	}, {
		Name: "stretch where the gain is positive", Stage: AfterSkinning,
		Buffers: []manifest.Buffer{{Name: "gains", Type: manifest.F32, Shape: []int{3}}},
		Emit: eachAxis(func(b *ptx.Builder, v *Vertex, axis int) ptx.Value {
			x, gain := b.Var(v.Position[axis]), b.Load(ptx.F32, v.Buffer("gains").Plus(4*axis))
			b.If(b.Greater(gain, ptx.Int(0)), func() { b.Set(x, b.Mul(x, gain)) })
			return x
		}),
	}, {
		Name: "add the source's attributes", Stage: BeforeSkinning,
		Emit: eachAxis(func(b *ptx.Builder, v *Vertex, axis int) ptx.Value {
			return b.Add(v.Position[axis], b.FMA(v.RestNormal()[axis], v.UV()[axis%2], v.Rest()[axis]))
		}),
	}, {
		Name: "record", Stage: AfterSkinning,
		Buffers: []manifest.Buffer{{Name: "record", Type: manifest.F32, Shape: []int{vertices, 3}}},
		Emit: eachAxis(func(b *ptx.Builder, v *Vertex, axis int) ptx.Value {
			b.Store(ofVertex(b, v, "record", axis), v.Position[axis])
			return v.Position[axis]
		}),
	}}
}

func wavy(n int) []mesh.Vec3 {
	return each(n, func(i int) mesh.Vec3 {
		sin, cos := math.Sincos(float64(i))
		return mesh.Vec3{float32(sin), float32(cos), float32(sin * cos)}
	})
}

// unwrappedRig returns a random rig, whose first mesh alone has texture coordinates.
func unwrappedRig(config rigtest.Config) *mesh.Rig {
	model := rigtest.Random(config)
	v := model.Meshes[0].Primitives[0].Vertices
	uvs := wavy(len(v.Positions))
	v.UVs = [][]mesh.Vec2{each(len(uvs), func(i int) mesh.Vec2 { return uvs[i].Vec2() })}
	return rigtest.Rig(model)
}

// bakeEarlySteps does to a rig's model what everyKindOfStep does before skinning.
func bakeEarlySteps(rig *mesh.Rig) *mesh.Rig {
	for _, span := range rig.Spans {
		v := span.Vertices
		for i, normal := range rig.Normals(&span) {
			var uv mesh.Vec2
			if len(v.UVs) > 0 {
				uv = v.UVs[0][i]
			}
			for axis, x := range v.Positions[i] {
				v.Positions[i][axis] = stepGrowth*x + normal[axis]*uv[axis%2] + x
			}
		}
		for _, target := range v.Targets {
			for i, delta := range target.Positions.Values {
				target.Positions.Values[i] = delta.Mul(stepGrowth)
			}
		}
	}
	return rigtest.Rig(rig.Model)
}

// applyLateSteps does to posed vertices what everyKindOfStep does after skinning, and boxes them.
func applyLateSteps(out mesh.Output, nudges, gains []mesh.Vec3) {
	for i, gain := range gains {
		positions := out.Positions[i*len(nudges):][:len(nudges)]
		for axis := range 3 {
			for v := range positions {
				if positions[v][axis] += nudges[v][axis]; gain[axis] > 0 {
					positions[v][axis] *= gain[axis]
				}
			}
			column := each(len(positions), func(v int) float32 { return positions[v][axis] })
			out.Bounds[i][0][axis], out.Bounds[i][1][axis] = slices.Min(column), slices.Max(column)
		}
	}
}

func TestStepsMatchPlainGo(t *testing.T) {
	cases := []struct {
		name      string
		config    rigtest.Config
		opts      Options
		instances int
	}{
		{"one vertex", rigtest.Config{Vertices: 1, Joints: 1, Influences: 1}, Options{}, 1},
		{"blocks loop", rigtest.Config{Vertices: 301, Dense: 2, Sparse: 3, Normals: true, Tangents: true, Clips: 2}, Options{Bounds: true, tune: fewBlocks}, 70},
		{"f16", rigtest.Config{Vertices: 277, Dense: 1, Clips: 1}, Options{Half: true, Bounds: true}, 21},
		{"dual quaternions", rigtest.Config{Stretched: true, Rigid: 1, Dense: 2, Clips: 1}, Options{Skinning: mesh.DualQuaternion, Bounds: true}, 7},
		{"tensor cores", rigtest.Config{Vertices: 211, Dense: 45, Clips: 1}, Options{Bounds: true, tune: fewBlocks}, 67},
		{"several meshes and copies", rigtest.Config{Vertices: 2100, Meshes: 2, Rigid: 3, Copies: 4, Sparse: 2, Clips: 1}, Options{Bounds: true}, 2},
		{"the oldest target", rigtest.Config{Sparse: 2, Clips: 1}, Options{Target: ptx.SM50, Bounds: true}, 5},
	}
	devicetest.OnEach(t, func(t *testing.T, d *device.Device) {
		for _, tc := range cases {
			t.Run(tc.name, func(t *testing.T) {
				rig, n := unwrappedRig(tc.config), tc.instances
				playbacks, nudges, gains := rigtest.Playbacks(rig, n, 1), wavy(rig.VertexCount), wavy(n)

				// Normals, tangents and joints are those of the model as it is.
				want := rigtest.NewOutput(rig, n)
				must(t, mesh.NewPoser(rig, tc.opts.Skinning).Animate(want, playbacks...))
				baked := mesh.NewPoser(bakeEarlySteps(unwrappedRig(tc.config)), tc.opts.Skinning)
				must(t, baked.Animate(mesh.Output{Positions: want.Positions}, playbacks...))
				applyLateSteps(want, nudges, gains)

				recorded := make([]mesh.Vec3, len(want.Positions))
				record, err := d.Upload(recorded)
				must(t, err)
				args := playbackArgs(playbacks)
				args["nudges"], args["gains"], args["record"] = nudges, gains, record
				tc.opts.Steps = everyKindOfStep(rig.VertexCount)
				compare(t, run(t, load(t, d, rig, tc.opts), rig, "animate", n, args), want, tc.opts.Half)
				must(t, record.Download(recorded))
				must(t, rigtest.ClosePositions(recorded, want.Positions))
			})
		}
	})
}

func TestStepsRunInEveryEntryThatDeforms(t *testing.T) {
	rig := rigtest.Rig(rigtest.Random(rigtest.Config{}))
	pin := Step{
		Name: "pin", Stage: AfterSkinning,
		Buffers: []manifest.Buffer{{Name: "height", Type: manifest.U32}},
		Scalars: []manifest.Scalar{{Name: "depth", Type: manifest.I32}},
		Emit: func(b *ptx.Builder, v *Vertex) {
			v.Position = [3]ptx.Value{ptx.Float(0.5), b.Convert(ptx.F32, b.Load(ptx.U32, v.Buffer("height"))), b.Convert(ptx.F32, v.Scalar("depth"))}
		},
	}
	devicetest.OnEach(t, func(t *testing.T, d *device.Device) {
		module := load(t, d, rig, Options{Steps: []Step{pin}})
		for entry, args := range map[string]device.Args{
			"animate": {"times": []float32{0}},
			"pose":    {},
			"deform":  {"matrices": make([]float32, 12*len(rig.Binds))},
		} {
			got := make([]mesh.Vec3, rig.VertexCount)
			args["positions"], args["depth"] = got, -3
			if err := module.Run(entry, 1, args); err == nil || !strings.Contains(err.Error(), `"height" is required`) {
				t.Errorf("%s without the step's buffer: %v", entry, err)
			}
			args["height"] = []uint32{7}
			must(t, module.Run(entry, 1, args))
			must(t, rigtest.Close(got, slices.Repeat([]mesh.Vec3{{0.5, 7, -3}}, len(got)), 0))
		}
	})
}

func TestStepsBringTheirTablesAndFunctions(t *testing.T) {
	rig := rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: 3}))
	powers := ptx.NewArray(ptx.Const, "powers", []float64{0, 1, -1})
	exp := Step{Stage: AfterSkinning, Emit: func(b *ptx.Builder, v *Vertex) {
		x := b.Convert(ptx.F32, ptxmath.Exp(b, b.Load(ptx.F64, b.Index(powers.Address(), v.Index, 8))))
		v.Position = [3]ptx.Value{x, x, x}
	}}
	devicetest.OnEach(t, func(t *testing.T, d *device.Device) {
		got, err := load(t, d, rig, Options{Steps: []Step{exp}}).Pose(1, nil)
		must(t, err)
		must(t, rigtest.Close(got, []float32{1, 1, 1, math.E, math.E, math.E, 1 / math.E, 1 / math.E, 1 / math.E}, 1e-6))
	})
}

func TestMistakesInStepsAreRefused(t *testing.T) {
	line := func() string {
		_, _, n, _ := runtime.Caller(1)
		return fmt.Sprintf(`step "mine": step_test.go:%d: `, n)
	}
	nothing := func(*ptx.Builder, *Vertex) {}
	emits := func(emit func(*ptx.Builder, *Vertex)) []Step {
		return []Step{{Name: "mine", Scalars: []manifest.Scalar{{Name: "gain", Type: manifest.F32}}, Emit: emit}}
	}
	takes := func(b manifest.Buffer) []Step { return []Step{{Buffers: []manifest.Buffer{b}, Emit: nothing}} }
	named := func(name string) []Step { return takes(manifest.Buffer{Name: name, Type: manifest.F32}) }

	rig := rigtest.Rig(rigtest.Random(rigtest.Config{}))
	for _, tc := range []struct {
		want  string
		steps []Step
	}{
		{line() + `kernel "mine": mul: the operands have types f32 and u32`, emits(func(b *ptx.Builder, v *Vertex) { b.Mul(v.Position[0], v.Index) })},
		{line() + `no step declares a scalar "gian"; the steps' inputs are ["gain"]`, emits(func(_ *ptx.Builder, v *Vertex) { v.Scalar("gian") })},
		{line() + `no step declares a scalar "clip"`, emits(func(_ *ptx.Builder, v *Vertex) { v.Scalar("clip") })},
		{line() + `no step declares a buffer "gain"`, emits(func(b *ptx.Builder, v *Vertex) { b.Load(ptx.F32, v.Buffer("gain")) })},
		{line() + `no step declares a buffer "matrices"`, emits(func(_ *ptx.Builder, v *Vertex) { v.Buffer("matrices") })},
		{`step "mine": it leaves Position[1] as something other than an f32`, emits(func(_ *ptx.Builder, v *Vertex) { v.Position[1] = v.Index })},
		{`step "mine": it leaves Position[2] as`, emits(func(_ *ptx.Builder, v *Vertex) { v.Position[2] = ptx.Value{} })},
		{`step "mine": it uses bar`, emits(func(b *ptx.Builder, _ *Vertex) { b.Barrier() })},
		{`step "mine": it uses bar`, emits(func(b *ptx.Builder, _ *Vertex) {
			wait, err := ptx.BuildFunc(b.Target(), "wait", ptx.U32, nil, func(b *ptx.Builder, _ []ptx.Value) ptx.Value {
				b.Barrier()
				return ptx.U32.Int(0)
			})
			must(t, err)
			b.Call(wait)
		})},
		{`step "mine": it uses ret`, emits(func(b *ptx.Builder, _ *Vertex) { b.Return() })},
		{`step "mine": it uses exit`, emits(func(b *ptx.Builder, _ *Vertex) { b.Exit() })},
		{`step "mine": it declares a parameter`, emits(func(b *ptx.Builder, _ *Vertex) { b.Buffer("more") })},
		{`step "mine": it declares a parameter or memory`, emits(func(b *ptx.Builder, _ *Vertex) { b.Shared("more", 4, 4) })},
		{`step "mine": it needs an Emit function`, emits(nil)},
		{`step "late": it needs an Emit function, and a Stage`, []Step{{Name: "late", Stage: 2, Emit: nothing}}},
		{`"" is not a legal name`, named("")},
		{`"wind speed" is not a legal name; "wind_speed" would be`, named("wind speed")},
		{`"a$b" is not a legal name`, named("a$b")},
		{`"gain" is empty, reserved or used twice`, append(named("gain"), emits(nothing)...)},
		{`"times" is empty, reserved or used twice`, named("times")},
		{`"instances" is empty, reserved or used twice`, named("instances")},
		{`"bounds" is reserved`, named("bounds")},
		{`"weights" is reserved`, named("weights")},
		{`"out" is reserved`, named("out")},
		{`"x" has the unknown type ""`, takes(manifest.Buffer{Name: "x"})},
		{`"x" has the empty or huge shape [0]`, takes(manifest.Buffer{Name: "x", Type: manifest.F32, Shape: []int{0}})},
	} {
		if _, err := Generate(rig, Options{Steps: tc.steps}); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %s", err, tc.want)
		}
	}
}
