// Hosts times loading a module from Go, and a call for one instance. It is the Go part of run.sh,
// which gives it a driver that does nothing.
package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/meshexport/meshexport/device"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: hosts MODULE.ptx")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	gpu, err := device.Open(device.GPU)
	if err != nil {
		return err
	}
	defer gpu.Close()
	start := time.Now()
	module, err := gpu.LoadFile(path)
	if err != nil {
		return err
	}
	fmt.Printf("%-24s%9.2f ms\n", "Go, load", 1e3*time.Since(start).Seconds())

	times, positions := []float32{0.5}, make([]float32, 3*module.Manifest.VertexCount)
	deviceTimes, errTimes := gpu.Upload(times)
	devicePositions, errPositions := gpu.Upload(positions)
	call, err := module.Bind("animate", 1, device.Args{"times": deviceTimes, "positions": devicePositions})
	if err := cmp.Or(errTimes, errPositions, err); err != nil {
		return err
	}
	return cmp.Or(
		report("Go, bound buffers", func() error { return call.Launch(gpu.Stream()) }),
		report("Go, slices", func() error {
			return module.Run("animate", 1, device.Args{"times": times, "positions": positions})
		}),
	)
}

// report prints the time of a call in the fastest of many rounds.
func report(name string, call func() error) error {
	const rounds, calls = 200, 200
	best := math.Inf(1)
	for range rounds {
		start := time.Now()
		for range calls {
			if err := call(); err != nil {
				return err
			}
		}
		best = min(best, time.Since(start).Seconds()/calls)
	}
	fmt.Printf("%-24s%9.2f µs\n", name, 1e6*best)
	return nil
}
