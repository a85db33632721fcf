// Package devicetest runs tests on every device at hand, and checks modules with ptxas.
package devicetest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/internal/testenv"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// Open opens a device for the length of a test, or skips the test if that is a GPU and there is none.
func Open(t testing.TB, kind device.Kind) *device.Device {
	t.Helper()
	dev, err := device.Open(kind)
	if errors.Is(err, device.ErrNoGPU) {
		t.Skip(err)
	}
	Must(t, err)
	t.Cleanup(func() { Must(t, dev.Close()) })
	return dev
}

// OnEach runs a test on the emulator, and on a GPU if there is one.
func OnEach(t *testing.T, test func(t *testing.T, dev *device.Device)) {
	for _, kind := range []device.Kind{device.Emulator, device.GPU} {
		t.Run(string(kind), func(t *testing.T) { test(t, Open(t, kind)) })
	}
}

// Assemble fails the test unless ptxas compiles a module for the target with no spill or warning.
func Assemble(t testing.TB, module []byte, target ptx.Target) {
	t.Helper()
	ptxas := exec.Command(testenv.Tool(t, "ptxas"), "--warn-on-spills", "--gpu-name", target.String(), "module.ptx")
	ptxas.Dir = t.TempDir()
	Must(t, os.WriteFile(filepath.Join(ptxas.Dir, "module.ptx"), module, 0o600))
	if output, err := ptxas.CombinedOutput(); err != nil || len(output) > 0 {
		t.Errorf("ptxas for %s ends with status %d:\n%.2000s", target, ptxas.ProcessState.ExitCode(), output)
	}
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// CheckModule assembles an exported module, and runs a test with it loaded on each device.
func CheckModule(t *testing.T, text []byte, test func(t *testing.T, dev *device.Device, module *device.Module)) {
	t.Run("ptxas", func(t *testing.T) { Assemble(t, text, ptx.SM90) })
	OnEach(t, func(t *testing.T, dev *device.Device) {
		module, err := dev.Load(text)
		Must(t, err)
		test(t, dev, module)
	})
}

// Animate returns the CPU's outputs for an instance at each time of a model's first clip.
func Animate(t testing.TB, model *mesh.Model, times []float32) mesh.Output {
	t.Helper()
	rig, playbacks := rigtest.Rig(model), make([]mesh.Playback, len(times))
	for i, time := range times {
		playbacks[i].Time = time
	}
	out := rigtest.NewOutput(rig, len(times))
	Must(t, mesh.NewPoser(rig, mesh.LinearBlend).Animate(out, playbacks...))
	return out
}
