package main

import (
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/ptx"
)

const (
	// countedInstances is enough for each block to take as many turns as it does in any larger batch.
	countedInstances = 512

	// mostCountedVertices leaves out the models that would keep the emulator for minutes.
	mostCountedVertices = 100_000
)

// countWork prints what the emulator counts in the deform stage. That is a model of a GPU's work,
// and not a time.
func countWork(out *suite.Report, models []suite.Model) error {
	emulator, err := device.Open(device.Emulator)
	if err != nil {
		return err
	}
	defer emulator.Close()
	out.Device = "the emulator"
	out.Table("Work for 32 vertices", "Model", "PTX instructions", "Shared wavefronts", "Global sectors", "Sectors of output")
	models = slices.DeleteFunc(slices.Clone(models), func(m suite.Model) bool { return m.Rig().VertexCount > mostCountedVertices })
	for _, m := range startLoading(emulator, models)() {
		for _, f := range m.features {
			if err := m.count(out, emulator, f); err != nil {
				out.Fail(m.label(f), err)
			}
		}
	}
	return nil
}

func (m module) count(out *suite.Report, emulator *device.Device, f feature) error {
	const sectorBytes = 32
	if m.err != nil {
		return m.err
	}
	b := newBatch(emulator, m, f.outputs, countedInstances)
	defer b.close()
	before := emulator.Counts()
	if err := b.measure("deform", func(launch func() error) error { return launch() }); err != nil {
		return err
	}
	after := emulator.Counts()
	each := func(count uint64) string {
		return fmt.Sprintf("%.0f", float64(count)*ptx.WarpSize/float64(b.n*m.Manifest.VertexCount))
	}
	out.Line(m.label(f), each(after.Instructions-before.Instructions), each(after.Wavefronts-before.Wavefronts),
		each(after.Sectors-before.Sectors), each(uint64(m.outputBytes(f, b.n))/sectorBytes))
	return nil
}
