package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/exporter/cheader"
	"github.com/meshexport/meshexport/exporter/cudaptx"
)

//go:embed c/call.c
var callSource []byte

// maxSliceBytes leaves out the batches that are too large to copy back to the host often.
const maxSliceBytes = 1 << 30

// callRuns returns how often a call for n instances is timed.
func callRuns(n int) int { return 5 + 1000/n }

// cost is the median seconds until a call returns, and until its result is ready.
type cost struct{ host, result float64 }

// timeCalls times "animate" from Go and from C. bench/python/latency.py does so from Python.
func timeCalls(out *suite.Report, gpu *device.Device, folder string, m suite.Model, sizes []int) {
	out.Table("One call for "+m.Name+", in µs", "Interface", "Instances", "Host time", "Call to result")
	loaded := sync.OnceValues(func() (*device.Module, error) { return load(gpu, m, cudaptx.Options{}) })
	program := sync.OnceValues(func() (string, error) { return buildCaller(folder, m) })
	for _, host := range []struct {
		name      string
		mostBytes int64
		time      func(n int) (cost, error)
	}{
		{"Go, bound buffers", maxOutputBytes, func(n int) (cost, error) { return timeBound(gpu, loaded, n) }},
		{"Go, slices", maxSliceBytes, func(n int) (cost, error) { return timeSlices(gpu, loaded, n) }},
		{"C header", maxOutputBytes, func(n int) (cost, error) { return timeC(program, n) }},
	} {
		for _, n := range sizes {
			if 12*int64(n)*int64(m.Rig().VertexCount) > host.mostBytes {
				continue
			}
			c, err := host.time(n)
			if err != nil {
				out.Fail(host.name, err)
				break
			}
			out.Record(suite.Row{Part: "calls", Model: m.Name, Method: host.name, Ours: true, Instances: n, Seconds: c.result})
			out.Line(host.name, strconv.Itoa(n), microseconds(c.host), microseconds(c.result))
		}
	}
}

func microseconds(seconds float64) string { return fmt.Sprintf("%.1f", 1e6*seconds) }

func timeBound(gpu *device.Device, loaded func() (*device.Module, error), n int) (cost, error) {
	module, err := loaded()
	if err != nil {
		return cost{}, err
	}
	times, err := gpu.Upload(slices.Repeat([]float32{0.5}, n))
	if err != nil {
		return cost{}, err
	}
	defer times.Close()
	positions, err := gpu.Alloc(int(module.Manifest.Buffer("positions").Bytes(n)))
	if err != nil {
		return cost{}, err
	}
	defer positions.Close()
	call, err := module.Bind("animate", n, device.Args{"times": times, "positions": positions})
	if err != nil {
		return cost{}, err
	}
	return timeCall(gpu.Stream(), callRuns(n), func() error { return call.Launch(gpu.Stream()) })
}

func timeSlices(gpu *device.Device, loaded func() (*device.Module, error), n int) (cost, error) {
	module, err := loaded()
	if err != nil {
		return cost{}, err
	}
	args := device.Args{"times": slices.Repeat([]float32{0.5}, n), "positions": make([]float32, 3*n*module.Manifest.VertexCount)}
	return timeCall(gpu.Stream(), callRuns(n), func() error { return module.Run("animate", n, args) })
}

func timeCall(stream *device.Stream, runs int, call func() error) (cost, error) {
	returned, ready := make([]float64, runs), make([]float64, runs)
	for i := range runs {
		start := time.Now()
		err := call()
		returned[i] = time.Since(start).Seconds()
		if err = cmp.Or(err, stream.Synchronize()); err != nil {
			return cost{}, err
		}
		ready[i] = time.Since(start).Seconds()
	}
	slices.Sort(returned)
	slices.Sort(ready)
	return cost{returned[runs/2], ready[runs/2]}, nil
}

// buildCaller compiles call.c with the model's header, and returns the program's path.
func buildCaller(folder string, m suite.Model) (string, error) {
	compiled, err := cudaptx.Compile(m.Rig().Model, cudaptx.Options{})
	if err != nil {
		return "", err
	}
	var source bytes.Buffer
	if err := cheader.Write(&source, "model", compiled); err != nil {
		return "", err
	}
	source.Write(callSource)
	program, include := filepath.Join(folder, "call.exe"), filepath.Join(cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda"), "include")
	build := exec.Command("cc", "-O2", "-I", include, "-x", "c", "-", "-o", program, "-l:libcuda.so.1")
	build.Stdin = &source
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cc: %w: %.400s", err, output)
	}
	return program, nil
}

func timeC(built func() (string, error), n int) (c cost, err error) {
	program, err := built()
	if err != nil {
		return c, err
	}
	output, err := exec.Command(program, strconv.Itoa(n), strconv.Itoa(callRuns(n))).CombinedOutput()
	if err != nil {
		return c, fmt.Errorf("%w: %s", err, output)
	}
	_, err = fmt.Sscan(string(output), &c.host, &c.result)
	return c, err
}
