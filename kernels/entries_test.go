package kernels

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// poseArgs gives poses as the pose entry takes them, with rotations in the named form. A placement's
// translation is shared between the placement and the offset.
func poseArgs(rig *mesh.Rig, poses []*mesh.Pose, form string) device.Args {
	all := map[string][]float32{}
	add := func(name string, values ...float32) { all[name] = append(all[name], values...) }
	for i, p := range poses {
		for _, local := range p.Locals {
			add("translations", local.Translation[:]...)
			add("scales", local.Scale[:]...)
			q := local.Rotation.Normalize()
			switch form {
			case "rotations":
				add(form, mesh.Floats([]mesh.Vec4{q.V.Vec4(q.W).Mul(-3)})...)
			case "rotation_matrices":
				add(form, mesh.Floats([]mesh.Mat3{q.Mat4().Mat3().Transpose()})...)
			case "axis_angles": // with some whole turns more
				axis := mgl64.Vec3{float64(q.V[0]), float64(q.V[1]), float64(q.V[2])}
				v := axis.Mul((2*math.Atan2(axis.Len(), float64(q.W)) + 2*math.Pi*float64(i%3-1)) / axis.Len())
				add(form, float32(v[0]), float32(v[1]), float32(v[2]))
			}
		}
		placement := p.Placement
		placement[0][3] -= 0.25
		add("placements", mesh.Floats([]mesh.Affine{placement})...)
		add("offsets", 0.25, 0, 0)
		for c, name := range (&generator{rig: rig}).controlNames() {
			for _, target := range rig.Controls[c].Targets {
				add(name, p.Weights[target])
			}
		}
	}
	args := device.Args{}
	for name, values := range all {
		args[name] = values
	}
	return args
}

func posedOnCPU(t *testing.T, rig *mesh.Rig, poses []*mesh.Pose) mesh.Output {
	want := rigtest.NewOutput(rig, len(poses))
	must(t, mesh.NewPoser(rig, mesh.LinearBlend).Pose(want, len(poses), func(i int, p *mesh.Pose) { p.Set(poses[i]) }))
	return want
}

func entryRigs() map[string]*mesh.Rig {
	return map[string]*mesh.Rig{
		"character": rigtest.Rig(rigtest.Random(rigtest.Config{Dense: 2, Sparse: 2, Rigid: 1, Stretched: true, Clips: 3})),
		"mixed":     rigtest.Rig(rigtest.Random(rigtest.Config{Dense: 2, Betas: 3, Correctives: 5, Clips: 3})),
		"body":      rigtest.Rig(rigtest.Body(150)),
	}
}

func TestPoseTakesEachFormOfRotation(t *testing.T) {
	onEachDevice(t, func(t *testing.T, d *device.Device) {
		for name, rig := range entryRigs() {
			m, poses := load(t, d, rig, Options{}), rigtest.Poses(rig, 3, 1)
			for _, form := range rotationInputs {
				t.Run(name+"/"+form, func(t *testing.T) {
					compare(t, run(t, m, rig, "pose", len(poses), poseArgs(rig, poses, form)), posedOnCPU(t, rig, poses), false)
				})
			}
			t.Run(name+"/nothing", func(t *testing.T) {
				compare(t, run(t, m, rig, "pose", 1, device.Args{}), posedOnCPU(t, rig, []*mesh.Pose{rig.NewPose()}), false)
			})
		}
	})
}

func TestStagesChain(t *testing.T) {
	const n = 4
	onEachDevice(t, func(t *testing.T, d *device.Device) {
		for name, rig := range entryRigs() {
			t.Run(name, func(t *testing.T) {
				m, playbacks := load(t, d, rig, Options{}), rigtest.Playbacks(rig, n, 2)
				// stage runs an entry, and returns the named outputs.
				stage := func(entry string, args device.Args, outputs ...string) device.Args {
					results := device.Args{}
					for _, name := range outputs {
						if args[name] == nil {
							args[name] = make([]float32, m.Manifest.Buffer(name).Bytes(n)/4)
						}
						results[name] = args[name]
					}
					must(t, m.Run(entry, n, args))
					return results
				}
				locals := stage("sample", playbackArgs(playbacks), m.Manifest.Entry("sample").Outputs...)
				got := run(t, m, rig, "deform", n, stage("pose", locals, "matrices", "weights"))
				want := rigtest.NewOutput(rig, n)
				must(t, mesh.NewPoser(rig, mesh.LinearBlend).Animate(want, playbacks...))
				compare(t, got, want, false)
			})
		}
	})
}

func TestTimesAtAndBeyondTheKeys(t *testing.T) {
	rig := rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: 10, Dense: 1, Clips: 3}))
	onEachDevice(t, func(t *testing.T, d *device.Device) {
		var playbacks []mesh.Playback
		for c, clip := range rig.Clips {
			end := clip.Duration
			times := []float32{-1e-9, -end, end, 3 * end, math.Nextafter32(end, 0), 1000.25, float32(math.NaN())}
			for _, time := range append(times, clip.Tracks[0].Times...) {
				playbacks = append(playbacks, mesh.Playback{Clip: c, Time: time}, mesh.Playback{Clip: c, Time: time, Loop: true})
			}
		}
		playbacks = append(playbacks, mesh.Playback{Clip: 3}, mesh.Playback{Clip: -7, Loop: true, Time: 1}, mesh.Playback{NextClip: 1, Fade: 9})
		want := rigtest.NewOutput(rig, len(playbacks))
		must(t, mesh.NewPoser(rig, mesh.LinearBlend).Animate(want, playbacks...))
		compare(t, run(t, load(t, d, rig, Options{}), rig, "animate", len(playbacks), playbackArgs(playbacks)), want, false)
	})
}

// An output may start at any number, such as a view into a larger array.
func TestNothingOutsideTheOutputIsWritten(t *testing.T) {
	const n, margin, guard = 3, 64, 0xA5
	rig := rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: 509}))
	onEachDevice(t, func(t *testing.T, d *device.Device) {
		for _, opts := range []Options{{}, {Half: true}, {Target: ptx.SM90}} {
			m := load(t, d, rig, opts)
			out := m.Manifest.Buffer("positions")
			size := int(out.Bytes(n))
			var want []byte
			for shift := 0; shift < 32; shift += out.Align {
				all := slices.Repeat([]byte{guard}, size+2*margin)
				buffer, err := d.Upload(all)
				must(t, err)
				must(t, m.Run("pose", n, device.Args{"positions": buffer.Slice(shift, shift+size)}))
				must(t, buffer.Download(all))
				if shift == 0 {
					want = all[:size]
				}
				if !slices.Equal(all, slices.Concat(slices.Repeat([]byte{guard}, shift), want, slices.Repeat([]byte{guard}, 2*margin-shift))) {
					t.Errorf("%+v: at %d bytes from an aligned address, the output or its surroundings differ", opts, shift)
				}
			}
		}
	})
}

func TestOffsetsPass4GiB(t *testing.T) {
	d, err := device.Open(device.GPU)
	if err != nil {
		t.Skip(err)
	}
	defer d.Close()
	const n = 100_003
	rig := rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: 4001, Dense: 2, Clips: 1}))
	row := 12 * rig.VertexCount
	out, err := d.Alloc(n * row)
	must(t, err)
	times, err := d.Upload(each(n, func(i int) float32 { return float32(i) / n }))
	must(t, err)
	must(t, load(t, d, rig, Options{}).Run("animate", n, device.Args{"times": times, "positions": out}))
	for _, i := range []int{0, n / 2, int(int64(1)<<32/int64(row)) + 1, n - 1} {
		got, want := make([]mesh.Vec3, rig.VertexCount), rigtest.NewOutput(rig, 1)
		must(t, out.Slice(i*row, (i+1)*row).Download(got))
		must(t, mesh.NewPoser(rig, mesh.LinearBlend).Animate(want, mesh.Playback{Time: float32(i) / n}))
		must(t, rigtest.ClosePositions(got, want.Positions))
	}
}

func TestZeroQuaternionsAreTheIdentity(t *testing.T) {
	m := rigtest.Random(rigtest.Config{})
	m.Clips = []mesh.Clip{{Channels: []mesh.Channel{{Property: mesh.Rotation, Interpolation: mesh.CubicSpline, Times: []float32{0, 1}, Values: make([]float32, 24)}}}}
	rig := rigtest.Rig(m)
	unturned := rig.NewPose()
	for j := range unturned.Locals {
		unturned.Locals[j].Rotation = mesh.Quat{W: 1}
	}
	onEachDevice(t, func(t *testing.T, d *device.Device) {
		got := run(t, load(t, d, rig, Options{}), rig, "pose", 1, device.Args{"rotations": make([]float32, 4*len(rig.Joints))})
		compare(t, got, posedOnCPU(t, rig, []*mesh.Pose{unturned}), false)
		checkAnimate(t, d, rig, Options{}, 9)
	})
}
