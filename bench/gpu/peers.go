package main

import (
	"bufio"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/exporter/cudaptx"
)

//go:embed python/*.py python/*.cu
var pythonSources embed.FS

// worker is a Python process that compiles and checks one model's methods, prints a line, waits
// for its input to close, and then prints a row for each method.
type worker struct {
	process *exec.Cmd
	turn    io.Closer
	lines   *bufio.Scanner
}

// comparePeers leaves out the generated characters, whose dense forms would not fit in memory.
func comparePeers(out *suite.Report, folder string, models []suite.Model, instances int) {
	models = slices.DeleteFunc(slices.Clone(models), func(m suite.Model) bool { return m.Kind == suite.Character })
	workers, errs := make([]*worker, len(models)), make([]error, len(models))
	var ready sync.WaitGroup
	for i, m := range models {
		ready.Go(func() { workers[i], errs[i] = startWorker(filepath.Join(folder, strconv.Itoa(i)), m, instances) })
	}
	ready.Wait()

	out.Table(fmt.Sprintf("Positions of %d instances", instances), "Method", "µs", "Meshes a second", "Of the ceiling", "Over ours", "Extra MB")
	for i, m := range models {
		if errs[i] == nil {
			errs[i] = workers[i].report(out, m.Name, instances)
		}
		if errs[i] != nil {
			out.Fail(m.Name, errs[i])
		}
	}
}

// startWorker returns once the worker is ready to be timed.
func startWorker(folder string, m suite.Model, instances int) (*worker, error) {
	text, err := compile(m, cudaptx.Options{})
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(folder, pythonSources); err != nil {
		return nil, err
	}
	if err := errors.Join(os.WriteFile(filepath.Join(folder, "module.ptx"), text, 0o666), writeArrays(folder, m)); err != nil {
		return nil, err
	}
	formula := "skin"
	if m.Kind == suite.Body {
		formula = "body"
	}
	process := exec.Command("python3", filepath.Join(folder, "python", "compare.py"), formula, folder, strconv.Itoa(instances))
	path := filepath.Join("bindings", "python", "src") + string(filepath.ListSeparator) + os.Getenv("PYTHONPATH")
	process.Env, process.Stderr = append(os.Environ(), "PYTHONPATH="+path, "TORCHINDUCTOR_COMPILE_THREADS=1"), os.Stderr
	turn, errIn := process.StdinPipe()
	lines, errOut := process.StdoutPipe()
	if err := cmp.Or(errIn, errOut, process.Start()); err != nil {
		return nil, err
	}
	w := &worker{process, turn, bufio.NewScanner(lines)}
	w.lines.Scan() // if the worker has died, report says so
	return w, nil
}

// report gives the worker the GPU, and prints its rows. The first of ours is the measure of the rest.
func (w *worker) report(out *suite.Report, name string, instances int) error {
	w.turn.Close()
	var ours float64
	for w.lines.Scan() {
		r := workerRow{Row: suite.Row{Part: "peers", Model: name, Instances: instances}}
		if json.Unmarshal(w.lines.Bytes(), &r) != nil {
			fmt.Fprintln(os.Stderr, w.lines.Text()) // some library's own message
			continue
		}
		label := name + ", " + r.Method
		if r.Error != "" {
			out.Fail(label, errors.New(r.Error))
			continue
		}
		if r.Ours {
			ours = cmp.Or(ours, r.Seconds)
		}
		ratio := ""
		if ours > 0 {
			ratio = fmt.Sprintf("%.2f×", r.Seconds/ours)
		}
		out.Record(r.Row)
		out.Line(label, microseconds(r.Seconds), fmt.Sprintf("%.0f", float64(instances)/r.Seconds),
			fmt.Sprintf("%.0f%%", 100*r.Ceiling/r.Seconds), ratio, fmt.Sprintf("%.0f", float64(r.ExtraBytes)/1e6))
	}
	if err := w.process.Wait(); err != nil {
		return fmt.Errorf("python3: %w", err)
	}
	return nil
}

// workerRow is a line that a worker prints.
type workerRow struct {
	suite.Row
	ExtraBytes int64 // at the peak, beyond inputs and output
	Error      string
}
