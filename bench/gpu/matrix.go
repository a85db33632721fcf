package main

import (
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/exporter/cudaptx"
	"github.com/meshexport/meshexport/mesh"
)

// maxOutputBytes leaves out the batches that only the largest GPUs hold.
const maxOutputBytes int64 = 30e9

const batchRuns = 9

// feature is a set of outputs, named for what sets it apart.
type feature struct {
	name    string
	outputs []string
}

// variants lists the modules that each model is compiled to, and what each is timed for.
var variants = []variant{
	{cudaptx.Options{}, []feature{{"positions", []string{"positions"}}, {"with normals", []string{"positions", "normals"}}}},
	{cudaptx.Options{Skinning: mesh.DualQuaternion}, []feature{{"dual quaternions", []string{"positions"}}}},
	{cudaptx.Options{Half: true}, []feature{{"f16", []string{"positions"}}}},
	{cudaptx.Options{Bounds: true}, []feature{{"with bounds", []string{"positions", "bounds"}}}},
}

type variant struct {
	options  cudaptx.Options
	features []feature
}

// module is one variant of a model, on the device unless there is an error.
type module struct {
	suite.Model
	variant
	*device.Module
	poser *mesh.Poser
	err   error
}

// startLoading compiles and loads every variant in the background. The result waits for them.
func startLoading(gpu *device.Device, models []suite.Model) func() []module {
	var modules []module
	for _, m := range models {
		for _, v := range variants {
			if m.Kind != suite.Body { // which has no clips, and is timed among the peers
				modules = append(modules, module{Model: m, variant: v})
			}
		}
	}
	var loaded sync.WaitGroup
	for i := range modules {
		loaded.Go(func() {
			m := &modules[i]
			m.poser = mesh.NewPoser(m.Rig(), m.options.Skinning)
			m.Module, m.err = load(gpu, m.Model, m.options)
		})
	}
	return func() []module {
		loaded.Wait()
		return modules
	}
}

func load(gpu *device.Device, m suite.Model, opts cudaptx.Options) (*device.Module, error) {
	text, err := compile(m, opts)
	if err != nil {
		return nil, err
	}
	return gpu.Load(text)
}

func timeMatrix(out *suite.Report, gpu *device.Device, modules []module, sizes []int) {
	out.Table("Each feature, in µs and as a share of the write ceiling", "Model", "Instances", "Deform", "Animate")
	ceilings := map[int64]float64{} // seconds, by bytes
	for _, m := range modules {
		for _, f := range m.features {
			for _, n := range sizes {
				if err := m.time(out, gpu, ceilings, f, n); err != nil {
					out.Fail(m.label(f), err)
					break
				}
			}
		}
	}
}

// time prints a line for a batch, unless it is too large.
func (m module) time(out *suite.Report, gpu *device.Device, ceilings map[int64]float64, f feature, n int) error {
	if m.err != nil || m.outputBytes(f, n) > maxOutputBytes {
		return m.err
	}
	least, err := ceiling(gpu, ceilings, m.outputBytes(f, n))
	if err != nil {
		return err
	}
	b := newBatch(gpu, m, f.outputs, n)
	defer b.close()
	cells := []string{m.label(f), strconv.Itoa(n)}
	for _, entry := range []string{"deform", "animate"} {
		var took time.Duration
		if err := b.measure(entry, func(launch func() error) (err error) {
			took, err = gpu.Stream().Time(batchRuns, launch)
			return err
		}); err != nil {
			return err
		}
		out.Record(suite.Row{Part: "matrix", Model: m.label(f), Method: entry, Ours: true, Instances: n, Seconds: took.Seconds(), Ceiling: least})
		cells = append(cells, fmt.Sprintf("%s (%.0f%%)", microseconds(took.Seconds()), 100*least/took.Seconds()))
	}
	out.Line(cells...)
	return nil
}

func (m module) label(f feature) string { return m.Name + ", " + f.name }

func (m module) outputBytes(f feature, n int) (total int64) {
	for _, name := range f.outputs {
		total += m.Manifest.Buffer(name).Bytes(n)
	}
	return total
}

// ceiling returns the seconds that only writing so many bytes takes.
func ceiling(gpu *device.Device, known map[int64]float64, bytes int64) (float64, error) {
	if known[bytes] == 0 {
		bandwidth, err := gpu.WriteBandwidth(int(bytes))
		if err != nil {
			return 0, err
		}
		known[bytes] = float64(bytes) / bandwidth
	}
	return known[bytes], nil
}
