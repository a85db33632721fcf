package device_test

import (
	_ "embed"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/devicetest"
	"github.com/meshexport/meshexport/ptx/emu"
)

//go:embed testdata/probe.ptx
var probe []byte

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %q, want one line with %q", err, text)
	}
}

func wantContents[T comparable](t *testing.T, from interface{ Download(any) error }, want ...T) {
	t.Helper()
	got := make([]T, len(want))
	devicetest.Must(t, from.Download(got))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func probeKernel(dev *device.Device, name string) *device.Kernel {
	return must(must(dev.Compile(probe)).Kernel(name))
}

var oneThread = device.Shape{Grid: device.Dim{X: 1}, Block: device.Dim{X: 1}}

func TestBuffers(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		b := must(dev.Upload([][2]uint32{{1, 2}, {3, 4}}))
		devicetest.Must(t, b.Slice(4, 12).Fill(9))
		devicetest.Must(t, dev.WrapBuffer(b.Addr()+12, 4).Upload([]uint32{5}))
		wantContents[uint32](t, b, 1, 9, 9, 5)
		wantContents[uint32](t, must(dev.Alloc(0)))

		wantError(t, b.Upload(make([]float32, 5)), "the slice has 20 bytes, but the buffer has only 16")
		wantError(t, b.Download([]*int{nil}), "want a slice of fixed-size numbers")
		wantError(t, b.Slice(1, 5).Fill(0), "multiples of 4")
		if _, err := dev.Alloc(1 << 45); !errors.Is(err, device.ErrOutOfMemory) {
			t.Errorf("allocating 32 TiB gave %v", err)
		}
	})
}

func TestLaunchIn3D(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		extents := []int{2, 1, 3, 2, 3, 5} // the grid's z, y and x, then the block's
		want := []uint32{0}
		for _, extent := range extents {
			var longer []uint32
			for _, digits := range want {
				for i := range extent {
					longer = append(longer, digits<<4|uint32(i))
				}
			}
			want = longer
		}
		for i := range want {
			want[i] += 7 << 28
		}
		out, stream := must(dev.Alloc(4*len(want))), must(dev.NewStream())
		shape := device.Shape{Grid: device.Dim{X: 3, Z: 2}, Block: device.Dim{X: 5, Y: 3, Z: 2}}
		devicetest.Must(t, probeKernel(dev, "coordinates").Launch(stream, shape, uint32(7<<28), out))
		wantContents(t, out, want...)
	})
}

func TestLargeSharedMemory(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		relay, out, shape := probeKernel(dev, "relay"), must(dev.Alloc(4)), oneThread
		for _, shape.SharedBytes = range []int{16, 96 << 10, 64 << 10} {
			devicetest.Must(t, relay.Launch(dev.Stream(), shape, out, uint32(shape.SharedBytes-4), float32(shape.SharedBytes)))
			wantContents(t, out, float32(shape.SharedBytes))
		}
		shape.SharedBytes = 1 << 20
		wantError(t, relay.Launch(dev.Stream(), shape, out, uint32(0), float32(0)), "shared memory")
	})
}

func TestProgramErrors(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		_, err := dev.Compile([]byte(strings.Replace(string(probe), "mad.wide", "mud.wide", 1)))
		wantError(t, err, "mud")

		p := must(dev.Compile(probe))
		devicetest.Must(t, must(p.Global("primes")).Close())
		wantContents[uint32](t, must(p.Global("primes")), 2, 3, 5, 7)
		_, err = p.Global("evens")
		wantError(t, err, `the module has no global "evens"`)
		_, err = p.Kernel("absent")
		wantError(t, err, `the module has no kernel "absent"`)

		relay, out := must(p.Kernel("relay")), must(dev.Alloc(4))
		wantError(t, relay.Launch(dev.Stream(), oneThread, out, 0, float32(0)), "argument 1: got int")
		wantError(t, relay.Launch(dev.Stream(), oneThread, out, out, out), `kernel "relay"`)
		wantError(t, relay.Launch(dev.Stream(), device.Shape{Grid: device.Dim{X: 1 << 32}}), "out of range")
	})
}

func TestTexturesAndSurfaces(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		sampler := emu.Sampler{Addressing: [3]emu.Addressing{emu.Clamp, emu.Wrap}, Linear: true, Normalised: true}
		image := must(dev.NewTexture(device.TextureFormat{Width: 2, Height: 2, Type: emu.F32, Channels: 1, Sampler: sampler},
			[]float32{1, 2, 4, 8}))
		volume := must(dev.NewTexture(device.TextureFormat{Width: 2, Height: 1, Depth: 2, Type: emu.F32, Channels: 1}, nil))
		// This clamps to the second column, and wraps to halfway between the rows.
		devicetest.Must(t, probeKernel(dev, "resample").Launch(dev.Stream(), oneThread, image.Handle(), volume.Surface(), float32(1.25), float32(1)))
		wantContents[float32](t, volume, 0, 0, 0, 5)

		row := must(dev.NewTexture(device.TextureFormat{Width: 3, Type: emu.U8, Channels: 2}, []byte{1, 2, 3, 4, 5, 6}))
		wantContents[byte](t, row, 1, 2, 3, 4, 5, 6)
		wantError(t, row.Upload([]byte{1}), "the slice has 1 bytes, but the texture has 6")
		_, err := dev.NewTexture(device.TextureFormat{Width: 3, Type: emu.U8, Channels: 3}, nil)
		wantError(t, err, "3 channels")
	})
}

func TestUseAfterClose(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		relay, b, stream := probeKernel(dev, "relay"), must(dev.Alloc(4)), must(dev.NewStream())
		foreign := must(devicetest.Open(t, device.Emulator).Alloc(4))
		wantError(t, relay.Launch(stream, oneThread, foreign, uint32(0), float32(0)), "belongs to another device")

		kept := must(dev.Alloc(4))
		devicetest.Must(t, errors.Join(b.Close(), b.Close(), stream.Close()))
		errs := []error{b.Slice(0, 4).Fill(0), stream.Fill(kept, 0), relay.Launch(dev.Stream(), oneThread, b)}
		devicetest.Must(t, errors.Join(dev.Close(), kept.Close()))
		for i, err := range append(errs, dev.Synchronize(), relay.Launch(dev.Stream(), oneThread)) {
			if !errors.Is(err, device.ErrClosed) {
				t.Errorf("call %d gave %v", i, err)
			}
		}
	})
}

func TestTiming(t *testing.T) {
	devicetest.OnEach(t, func(t *testing.T, dev *device.Device) {
		calls, b := 0, must(dev.Alloc(1<<20))
		elapsed := must(dev.Stream().Time(3, func() error { calls++; return b.Fill(1) }))
		if calls != 4 || elapsed <= 0 {
			t.Errorf("got %v from %d calls, want some time from 4", elapsed, calls)
		}
		for _, size := range []int{1, 100_004} {
			if rate := must(dev.WriteBandwidth(size)); rate <= 0 || rate > 1e15 {
				t.Errorf("writing %d bytes went at %g bytes a second", size, rate)
			}
		}
	})
}

func TestEmulatorCounts(t *testing.T) {
	dev := devicetest.Open(t, device.Emulator)
	kernel, out := probeKernel(dev, "coordinates"), must(dev.Alloc(4))
	devicetest.Must(t, kernel.Launch(dev.Stream(), oneThread, uint32(0), out))
	once := dev.Counts().Instructions
	devicetest.Must(t, kernel.Launch(dev.Stream(), oneThread, uint32(0), out))
	if twice := dev.Counts().Instructions; once == 0 || twice != 2*once {
		t.Errorf("counted %d instructions, then %d", once, twice)
	}
}

func TestUnknownKind(t *testing.T) {
	_, err := device.Open("tpu")
	wantError(t, err, `unknown device "tpu": use auto, gpu or emulator`)
}
