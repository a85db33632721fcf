package device_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/exporter/cudaptx"
	"github.com/meshexport/meshexport/importer"
	"github.com/meshexport/meshexport/internal/devicetest"
	"github.com/meshexport/meshexport/internal/npy"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/internal/testenv"
	"github.com/meshexport/meshexport/kernels"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// littleMemory is less than TestLargeBatch's output.
const littleMemory = 20_000

// smallRig has a vertex count that leaves most instances' rows unaligned.
func smallRig() *mesh.Rig {
	return rigtest.Rig(rigtest.Random(rigtest.Config{Vertices: 101, Clips: 2, Sparse: 3, Normals: true}))
}

func export(m *mesh.Model, opts cudaptx.Options) []byte {
	var text bytes.Buffer
	if err := must(cudaptx.Compile(m, opts)).Render(&text); err != nil {
		panic(err)
	}
	return text.Bytes()
}

func load(dev *device.Device, rig *mesh.Rig) *device.Module {
	return must(dev.Load(export(rig.Model, cudaptx.Options{})))
}

func vectors(numbers []float32) []mesh.Vec3 {
	return unsafe.Slice((*mesh.Vec3)(numbers), len(numbers)/3)
}

func onCPU(t testing.TB, rig *mesh.Rig, at ...mesh.Playback) mesh.Output {
	out := rigtest.NewOutput(rig, len(at))
	devicetest.Must(t, mesh.NewPoser(rig, mesh.LinearBlend).Animate(out, at...))
	return out
}

func playbackArgs(at []mesh.Playback) device.Args {
	var clips, nextClips, loops, nextLoops []int32
	var times, nextTimes, fades []float32
	flag := map[bool]int32{true: 1}
	for _, p := range at {
		clips, times, loops = append(clips, int32(p.Clip)), append(times, p.Time), append(loops, flag[p.Loop])
		nextClips, nextTimes = append(nextClips, int32(p.NextClip)), append(nextTimes, p.NextTime)
		nextLoops, fades = append(nextLoops, flag[p.NextLoop]), append(fades, p.Fade)
	}
	return device.Args{
		"clips": clips, "times": times, "loops": loops, "fades": fades,
		"next_clips": nextClips, "next_times": nextTimes, "next_loops": nextLoops,
	}
}

func TestHumans(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		for _, path := range testenv.Models(t, "humans") {
			rig, expected := rigtest.Rig(must(importer.Load(path, importer.Options{}))), rigtest.ReadExpected(t, path)
			var at []mesh.Playback
			for _, e := range expected {
				at = append(at, e.Playback())
			}
			got, args := rigtest.NewOutput(rig, len(at)), playbackArgs(at)
			args["positions"], args["normals"] = got.Positions, got.Normals
			devicetest.Must(t, load(dev, rig).Run("animate", len(at), args))
			for i, e := range expected {
				start, end := i*rig.VertexCount, (i+1)*rig.VertexCount
				devicetest.Must(t, e.Check(rig.Parts, got.Positions[start:end], got.Normals[start:end]))
			}
		}
	})
}

func TestBodyModel(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		path := func(suffix string) string { return testenv.Corpus(t, "..", "smpl", "smplx"+suffix) }
		numbers := func(files fs.FS, name string) []float32 {
			return must(npy.Values[float32](must(npy.Parse(must(fs.ReadFile(files, name))))))
		}
		motion := must(zip.OpenReader(path("-motion.npz")))
		defer motion.Close()
		offsets := vectors(numbers(motion, "trans.npy"))
		body := load(dev, rigtest.Rig(must(importer.Load(path("-model.npz"), importer.Options{}))))
		got := must(body.Pose(len(offsets), device.Args{
			"axis_angles": numbers(motion, "poses.npy"), "offsets": offsets,
			"betas": slices.Repeat(numbers(motion, "betas.npy"), len(offsets)),
		}))
		want := numbers(os.DirFS(testenv.Corpus(t, "..", "smpl")), "smplx-vertices.npy")
		devicetest.Must(t, rigtest.ClosePositions(vectors(got), vectors(want)))
	})
}

func TestEditedModules(t *testing.T) {
	rig := smallRig()
	text := string(export(rig.Model, cudaptx.Options{}))
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		fromWindows := must(dev.Load([]byte("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))))
		devicetest.Must(t, rigtest.ClosePositions(vectors(must(fromWindows.Pose(1, nil))), onCPU(t, rig, mesh.Playback{Clip: mesh.None}).Positions))

		_, err := must(dev.Load([]byte(strings.Replace(text, `"count":`, `"count":99`, 1)))).Faces()
		wantError(t, err, "faces, but the module holds")
	})
}

func TestAFaultNamesItsKernelOnce(t *testing.T) {
	dev := devicetest.Open(t, device.Emulator)
	err := probeKernel(dev, "coordinates").Launch(dev.Stream(), oneThread, uint32(0), nil)
	wantError(t, err, "out of bounds")
	if strings.Count(err.Error(), `kernel "coordinates"`) != 1 {
		t.Error(err)
	}
}

func TestAnimatePoseAndFaces(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		rig := smallRig()
		m, want := load(dev, rig), onCPU(t, rig, mesh.Playback{Clip: 1, Time: 0.2}, mesh.Playback{Clip: 1, Time: 0.6}).Positions
		for _, clip := range []string{"1", rig.Clips[1].Name} {
			devicetest.Must(t, rigtest.ClosePositions(vectors(must(m.Animate(clip, []float32{0.2, 0.6}))), want))
		}
		half := must(dev.Load(export(rig.Model, cudaptx.Options{Half: true})))
		devicetest.Must(t, rigtest.Close(vectors(must(half.Animate("1", []float32{0.2, 0.6}))), want, 4e-3))

		rest := onCPU(t, rig, mesh.Playback{Clip: mesh.None}).Positions
		devicetest.Must(t, rigtest.ClosePositions(vectors(must(m.Animate("", []float32{5}))), rest))
		for i := range rest {
			rest[i][1]++
		}
		devicetest.Must(t, rigtest.ClosePositions(vectors(must(m.Pose(1, device.Args{"offsets": []mesh.Vec3{{0, 1, 0}}}))), rest))

		if none := must(m.Animate("0", nil)); len(none) != 0 {
			t.Errorf("no times gave %d numbers", len(none))
		}
		var faces []uint32
		for _, face := range must(m.Faces()) {
			faces = append(faces, face[:]...)
		}
		if !slices.Equal(faces, rig.Faces()) {
			t.Error("the faces differ")
		}
	})
}

func TestStagesOnTheDevice(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		const n = 5
		rig := smallRig()
		m, at, stream := load(dev, rig), rigtest.Playbacks(rig, n, 1), must(dev.NewStream())
		buffers := device.Args{}
		for name, values := range playbackArgs(at) {
			buffers[name] = must(dev.Upload(values))
		}
		// Each stage takes the last one's outputs.
		stage := func(entry string, outputs ...string) {
			args := buffers
			buffers = device.Args{"weights": args["weights"]}
			for _, name := range outputs {
				buffers[name] = must(dev.Alloc(int(m.Manifest.Buffer(name).Bytes(n))))
				args[name] = buffers[name]
			}
			devicetest.Must(t, must(m.Bind(entry, n, args)).Launch(stream))
		}
		stage("sample", "translations", "rotations", "scales", "weights")
		stage("pose", "matrices")
		stage("deform", "positions")

		got := make([]mesh.Vec3, n*rig.VertexCount)
		devicetest.Must(t, stream.Download(got, buffers["positions"].(*device.Buffer)))
		devicetest.Must(t, rigtest.ClosePositions(got, onCPU(t, rig, at...).Positions))
	})
}

// TestLargeBatch is also run with less device memory than its output needs.
func TestLargeBatch(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		const n = 67
		rig := smallRig()
		at, got := rigtest.Playbacks(rig, n, 2), rigtest.NewOutput(rig, n)
		args, joints := playbackArgs(at), must(dev.Alloc(12*len(got.Joints)))
		args["times"], args["joints"], args["positions"] = must(dev.Upload(args["times"])), joints, got.Positions
		devicetest.Must(t, load(dev, rig).Run("animate", n, args))
		devicetest.Must(t, joints.Download(got.Joints))
		want := onCPU(t, rig, at...)
		devicetest.Must(t, errors.Join(rigtest.ClosePositions(got.Positions, want.Positions), rigtest.ClosePositions(got.Joints, want.Joints)))

		clear(got.Positions)
		devicetest.Must(t, must(dev.Load(export(rig.Model, cudaptx.Options{Half: true}))).Run("animate", n, args))
		devicetest.Must(t, rigtest.Close(got.Positions, want.Positions, 4e-3))
	})
}

func TestConcurrentUse(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		rig := smallRig()
		text := export(rig.Model, cudaptx.Options{})
		shared := must(dev.Load(text))
		var group errgroup.Group
		for worker := range 8 {
			at := rigtest.Playbacks(rig, 1+3*worker, uint64(worker))
			want := onCPU(t, rig, at...).Positions
			group.Go(func() error {
				own := must(dev.Load(text))
				args, got := playbackArgs(at), make([]mesh.Vec3, len(want))
				args["positions"] = got
				err := errors.Join(own.Run("animate", len(at), args), rigtest.ClosePositions(got, want), own.Close())

				clear(got)
				for name, values := range args {
					args[name] = must(dev.Upload(values))
				}
				stream := []*device.Stream{dev.Stream(), must(dev.NewStream())}[worker%2]
				return errors.Join(err, must(shared.Bind("animate", len(at), args)).Launch(stream),
					stream.Download(got, args["positions"].(*device.Buffer)), rigtest.ClosePositions(got, want))
			})
		}
		devicetest.Must(t, group.Wait())
	})
}

func TestWrongArguments(t *testing.T) {
	dev, rig := devicetest.Open(t, device.Emulator), smallRig()
	m, buffer := load(dev, rig), must(dev.Alloc(4096))
	for _, tc := range []struct {
		entry  string
		n      int
		change device.Args
		want   string
	}{
		{"dance", 2, nil, `no entry "dance": the module has [`},
		{"animate", -1, nil, "cannot run -1 instances"},
		{"animate", 3, device.Args{"positions": buffer}, `"times": the slice has 2 numbers, but f32[3] has 3`},
		{"animate", 2, device.Args{"tims": buffer}, `unknown name "tims": the inputs are [`},
		{"animate", 2, device.Args{"times": nil}, `"times" is required`},
		{"animate", 2, device.Args{"positions": (*device.Buffer)(nil)}, "no output is bound"},
		{"animate", 2, device.Args{"times": []float64{0, 1}}, "got []float64, want []float32 or a *Buffer"},
		{"animate", 2, device.Args{"positions": buffer.Slice(0, 12)}, "the buffer has 12 bytes, but f32[2 101 3] needs 2424"},
		{"animate", 2, device.Args{"times": buffer.Slice(2, 10)}, "is not a multiple of 4"},
		{"animate", 2, device.Args{"clip": "moonwalk"}, `"moonwalk"`},
		{"animate", 2, device.Args{"clip": 0.5}, "i32 cannot hold 0.5"},
		{"animate", 2, device.Args{"loop": []int32{1, 1}}, "got []int32, want a number"},
		{"pose", 2, device.Args{"times": nil, "rotations": buffer, "axis_angles": buffer}, "give only one of"},
	} {
		args := device.Args{"times": []float32{0, 1}, "positions": make([]mesh.Vec3, 2*rig.VertexCount)}
		maps.Copy(args, tc.change)
		wantError(t, m.Run(tc.entry, tc.n, args), tc.want)
	}
	_, err := m.Bind("animate", 1, device.Args{"times": []float32{0}, "positions": buffer})
	wantError(t, err, `"times" is a slice`)
	_, err = dev.Load(probe)
	wantError(t, err, "no manifest")
}

func TestUsersInputs(t *testing.T) {
	step := kernels.Step{
		Name:    "stack",
		Stage:   kernels.AfterSkinning,
		Buffers: []manifest.Buffer{{Name: "base", Type: manifest.F32, Shared: true}, {Name: "floors", Type: manifest.F32}},
		Scalars: []manifest.Scalar{{Name: "height", Type: manifest.F32, Default: 2}},
		Emit: func(b *ptx.Builder, v *kernels.Vertex) {
			v.Position[0] = b.FMA(b.Load(ptx.F32, v.Buffer("floors")), v.Scalar("height"), b.Load(ptx.F32, v.Buffer("base")))
		},
	}
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		rig := smallRig()
		m := must(dev.Load(export(rig.Model, cudaptx.Options{Steps: []kernels.Step{step}})))
		for height, want := range map[any]float32{nil: 16, 0.5: 11.5, 1: 13} {
			got := must(m.Pose(2, device.Args{"base": []float32{10}, "floors": []float32{1, 3}, "height": height}))
			if x := got[3*rig.VertexCount]; x != want {
				t.Errorf("a height of %v gave %v, want %v", height, x, want)
			}
		}
	})
}
