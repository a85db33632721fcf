package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"

	"github.com/x448/float16"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

const halfTolerance = 1e-3 // of the pose's size

// batch holds n instances of a module on a device, and the first error in making its buffers.
type batch struct {
	module
	gpu     *device.Device
	n       int
	buffers map[string]*device.Buffer
	err     error

	// args holds the arguments of two entries. Animating takes morph weights from the clips.
	// Deforming takes random ones, none of them zero.
	args map[string]device.Args

	clips          []int32
	times, weights []float32
}

// newBatch returns a batch with the given outputs. The caller must close it.
func newBatch(gpu *device.Device, m module, outputs []string, n int) *batch {
	b := &batch{module: m, gpu: gpu, n: n, buffers: map[string]*device.Buffer{}}
	b.drawInputs()
	results := device.Args{}
	for _, name := range outputs {
		results[name] = b.buffer(name, nil)
	}
	playing := device.Args{"clips": b.buffer("clips", b.clips), "times": b.buffer("times", b.times)}
	posed := device.Args{"matrices": b.buffer("matrices", nil)}
	if b.err == nil {
		b.err = m.Run("animate", n, merged(playing, posed))
	}
	if len(b.weights) > 0 {
		posed["weights"] = b.buffer("weights", b.weights)
	}
	b.args = map[string]device.Args{"deform": merged(posed, results), "animate": merged(playing, results)}
	return b
}

func (b *batch) close() {
	for _, buffer := range b.buffers {
		buffer.Close()
	}
}

func merged(a, b device.Args) device.Args {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func (b *batch) drawInputs() {
	rig, random := b.Rig(), rand.New(rand.NewPCG(1, 1))
	b.clips, b.times, b.weights = make([]int32, b.n), make([]float32, b.n), make([]float32, b.n*len(rig.Targets))
	for i := range b.weights {
		b.weights[i] = 1 - random.Float32()
	}
	if len(rig.Clips) > 0 {
		for i := range b.n {
			clip := random.IntN(len(rig.Clips))
			b.clips[i], b.times[i] = int32(clip), rig.Clips[clip].Duration*random.Float32()
		}
	}
}

// buffer allocates one of the manifest's buffers, and uploads any values.
func (b *batch) buffer(name string, values any) *device.Buffer {
	buffer, err := b.gpu.Alloc(int(b.Manifest.Buffer(name).Bytes(b.n)))
	if err == nil {
		if b.buffers[name] = buffer; values != nil {
			err = buffer.Upload(values)
		}
	}
	b.err = cmp.Or(b.err, err)
	return buffer
}

// measure lets use launch an entry, and then checks its first and last instances against the CPU.
func (b *batch) measure(entry string, use func(launch func() error) error) error {
	if b.err != nil {
		return b.err
	}
	call, err := b.Bind(entry, b.n, b.args[entry])
	if err != nil {
		return err
	}
	positions := b.buffers["positions"]
	if err := positions.Slice(0, positions.Size()&^3).Fill(math.MaxUint32); err != nil { // NaN at either width
		return err
	}
	err = use(func() error { return call.Launch(b.gpu.Stream()) })
	if err = cmp.Or(err, b.check(entry, 0), b.check(entry, b.n-1)); err != nil {
		return fmt.Errorf("%s of %d instances: %w", entry, b.n, err)
	}
	return nil
}

func (b *batch) check(entry string, instance int) error {
	rig := b.Rig()
	pose, palette := rig.NewPose(), rig.NewPalette()
	rig.Sample(pose, mesh.Playback{Clip: int(b.clips[instance]), Time: b.times[instance]})
	rig.Pose(palette, pose)
	if entry == "deform" {
		copy(palette.Weights, b.weights[instance*len(rig.Targets):])
	}
	want := mesh.Output{Positions: make([]mesh.Vec3, rig.VertexCount), Bounds: make([]mesh.Box, 1)}
	if b.buffers["normals"] != nil {
		want.Normals = make([]mesh.Vec3, rig.VertexCount)
	}
	if err := b.poser.Deform(want, palette); err != nil {
		return err
	}
	size := float64(max(want.Bounds[0][0].Len(), want.Bounds[0][1].Len()))
	tolerance := size * rigtest.PositionTolerance
	if b.options.Half {
		tolerance = size * halfTolerance
	}
	return errors.Join(
		b.compare("positions", instance, mesh.Floats(want.Positions), tolerance),
		b.compare("normals", instance, mesh.Floats(want.Normals), rigtest.NormalTolerance),
		b.compare("bounds", instance, mesh.Floats(want.Bounds), tolerance))
}

// compare checks one instance's share of an output, if the batch has it.
func (b *batch) compare(name string, instance int, want []float32, tolerance float64) (err error) {
	if b.buffers[name] == nil {
		return nil
	}
	size := b.buffers[name].Size() / b.n
	share, got := b.buffers[name].Slice(instance*size, (instance+1)*size), make([]float32, len(want))
	if b.options.Half {
		halves := make([]float16.Float16, len(want))
		err = share.Download(halves)
		for i, half := range halves {
			got[i] = half.Float32()
		}
	} else {
		err = share.Download(got)
	}
	if err = cmp.Or(err, rigtest.Close(got, want, tolerance)); err != nil {
		return fmt.Errorf("%s of instance %d: %w", name, instance, err)
	}
	return nil
}
