package main

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/fakecuda"
	"github.com/meshexport/meshexport/internal/rigtest"
)

// The emulator's times mean nothing, but its results are a GPU's.
func openEmulator(t *testing.T) *device.Device {
	t.Helper()
	emulator, err := device.Open(device.Emulator)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { emulator.Close() })
	return emulator
}

func TestMatrixChecksEveryRow(t *testing.T) {
	emulator := openEmulator(t)
	config := rigtest.Config{Vertices: 21, Meshes: 2, Sparse: 2}
	modules := startLoading(emulator, []suite.Model{suite.NewCharacter("small", config)})()

	config.Seed++
	impostor := modules[0]
	impostor.Module = startLoading(emulator, []suite.Model{suite.NewCharacter("other", config)})()[0].Module
	var table bytes.Buffer
	out := &suite.Report{Tables: &table, Rows: io.Discard}
	timeMatrix(out, emulator, append([]module{impostor}, modules...), []int{3})

	if rows := strings.Count(table.String(), "\n| small"); rows != 7 || out.Failures != 2 {
		t.Errorf("want five rows that pass, after two that fail for another model's module:\n%s", &table)
	}
}

func TestCountsCoverEveryFeature(t *testing.T) {
	var table bytes.Buffer
	out := &suite.Report{Tables: &table, Rows: io.Discard}
	if err := countWork(out, []suite.Model{suite.NewCharacter("small", rigtest.Config{Vertices: 32})}); err != nil {
		t.Fatal(err)
	}
	// 32 positions fill 12 sectors, by either way of skinning.
	if out.Err() != nil || strings.Count(table.String(), "\n| small") != 5 || strings.Count(table.String(), "| 12 |\n") != 2 {
		t.Errorf("got %s", &table)
	}
}

func TestEveryInterfaceIsCalled(t *testing.T) {
	driver := fakecuda.Build(t)
	t.Setenv("CUDA_HOME", filepath.Dir(fakecuda.Include(t)))
	t.Setenv("LIBRARY_PATH", driver)
	t.Setenv("LD_LIBRARY_PATH", driver)
	var table bytes.Buffer
	out := &suite.Report{Tables: &table, Rows: io.Discard}
	timeCalls(out, openEmulator(t), t.TempDir(), suite.NewCharacter("small", rigtest.Config{Vertices: 21}), []int{64})
	if out.Err() != nil || strings.Count(table.String(), "| 64 |") != 3 {
		t.Errorf("want a line for each of three interfaces: %s", &table)
	}
}
