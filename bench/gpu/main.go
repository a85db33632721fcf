// Gpu compares meshexport with other ways to pose meshes on an NVIDIA GPU, after checking that
// their results agree. From the repository's root:
//
//	go run ./bench/gpu [-parts counts,peers,matrix,calls] [-only TEXT] [-json FILE] [MODEL.glb...]
//
// It adds the models given to those that it generates, and prints Markdown tables. The counts need
// no GPU. The peers need a python3 with PyTorch and CuPy, and the calls a C compiler and
// $CUDA_HOME/include/cuda.h.
package main

import (
	"flag"
	"fmt"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/exporter/cudaptx"
)

func main() {
	instances := flag.Int("instances", 4096, "compare with the peers at `N` instances")
	suite.Main([]string{"counts", "peers", "matrix", "calls"}, func(r *suite.Run) error { return measure(r, *instances) })
}

func measure(r *suite.Run, instances int) error {
	if instances < 1 {
		return fmt.Errorf("instances is %d; it must be at least 1", instances)
	}
	models, err := r.Models()
	if err != nil {
		return err
	}
	if r.Has("counts") {
		if err := countWork(&r.Report, models); err != nil || !r.Has("peers") && !r.Has("matrix") && !r.Has("calls") {
			return err
		}
	}
	gpu, err := device.Open(device.GPU)
	if err != nil {
		return err
	}
	defer gpu.Close()
	r.Device = gpu.Info().Name

	// Everything compiles at once. Only then is anything timed, one thing at a time.
	var modules func() []module
	if r.Has("matrix") {
		modules = startLoading(gpu, models)
	}
	if r.Has("peers") {
		comparePeers(&r.Report, r.Folder, models, instances)
	}
	if r.Has("matrix") {
		timeMatrix(&r.Report, gpu, modules(), suite.BatchSizes)
	}
	if r.Has("calls") {
		timeCalls(&r.Report, gpu, r.Folder, models[0], suite.BatchSizes)
	}
	return nil
}

// compile returns the text of a model's module.
func compile(m suite.Model, opts cudaptx.Options) ([]byte, error) {
	compiled, err := cudaptx.Compile(m.Rig().Model, opts)
	if err != nil {
		return nil, err
	}
	return compiled.Text()
}
