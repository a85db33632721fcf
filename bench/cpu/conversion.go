package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meshexport/meshexport/bench/internal/suite"
)

const conversionNotes = `
Each cell is a whole process's median time and peak memory. The speed-up is over the fastest peer.
The memory goal is 30 MB plus three times the larger of input and output.
A * marks a result whose rest pose is not the input's; USD is not checked here.
A † marks a conversion that no peer makes, which is set against the fastest peer's conversion to glb.
`

// compareConversion prints a line for each conversion, with a column for each converter.
func compareConversion(r *suite.Run, command string) error {
	generated, err := generateInputs(r)
	if err != nil {
		return err
	}
	programs, columns := converters(command), []string{"Conversion"}
	for _, c := range programs {
		columns = append(columns, c.name)
	}
	r.Table("Conversion", append(columns, "Speed-up", "Memory goal")...)
	given := slices.DeleteFunc(slices.Clone(r.Paths), func(path string) bool { return !r.Wants(filepath.Base(path)) })
	for _, in := range append(given, generated...) {
		if err := compareConversionsOf(r, in, programs); err != nil {
			r.Fail(filepath.Base(in), err)
		}
	}
	fmt.Fprint(r.Tables, conversionNotes)
	return nil
}

func compareConversionsOf(r *suite.Run, in string, programs []converter) error {
	want, err := measureShape(sample(in))
	if err != nil {
		return err
	}
	targets := []string{".glb"}
	if filepath.Ext(in) == ".glb" {
		targets = programs[0].writes
	}
	var peerToGLB *entrant
	for _, ext := range targets {
		out := filepath.Join(r.Folder, "out"+ext)
		if isFolder(in) {
			out = filepath.Join(r.Folder, "out") + "/"
		}
		field, err := race(programs, in, out, want)
		if err != nil {
			return err
		}
		ours, peer, mark := field[0], fastest(field[1:]), ""
		if ext == ".glb" {
			peerToGLB = peer
		} else if peer == nil {
			peer, mark = peerToGLB, " †"
		}
		cells := []string{filepath.Base(in) + " to " + ext[1:]}
		for i, e := range field {
			if cells = append(cells, e.String()); e.finishes() {
				r.Record(suite.Row{Part: "conversion", Model: cells[0], Method: programs[i].name, Ours: i == 0, Seconds: e.median().Seconds()})
			}
		}
		speedUp := "–"
		if peer != nil {
			speedUp = fmt.Sprintf("%.1f×%s", peer.median().Seconds()/ours.median().Seconds(), mark)
		}
		goal := "–"
		if !isFolder(in) {
			goal = megabytes(30e6 + 3*max(fileSize(in), ours.written))
		}
		r.Line(append(cells, speedUp, goal)...)
	}
	return nil
}

// entrant is one program's part in one conversion. Its command is nil if it has none.
type entrant struct {
	process
	fault   error
	written int64 // bytes
}

var errWrongShape = errors.New("the result's shape is not the input's")

// race times the programs at one conversion. It fails if the first does, or gives a wrong result.
// A peer's faults are only shown.
func race(programs []converter, in, out string, want shape) (field []*entrant, err error) {
	var finishers []*process
	for _, p := range programs {
		e := &entrant{process: process{command: p.command(in, out), out: out}}
		if field = append(field, e); e.command != nil {
			e.fault = e.qualify(want)
		}
		if e.finishes() {
			finishers = append(finishers, &e.process)
		}
	}
	if field[0].fault != nil {
		return nil, field[0].fault
	}
	return field, takeTurns(finishers...)
}

// qualify runs the program once, and checks its result.
func (e *entrant) qualify(want shape) error {
	err := e.warm()
	if e.written = fileSize(e.out); err != nil || strings.HasPrefix(filepath.Ext(e.out), ".usd") {
		return err
	}
	if got, err := measureShape(sample(e.out)); err != nil || !got.matches(want) {
		return errors.Join(errWrongShape, err)
	}
	return nil
}

func (e *entrant) finishes() bool {
	return e.command != nil && (e.fault == nil || errors.Is(e.fault, errWrongShape))
}

func (e *entrant) String() string {
	switch {
	case e.command == nil:
		return "–"
	case !e.finishes():
		return "fails"
	case e.fault != nil:
		return e.process.String() + " *"
	}
	return e.process.String()
}

// fastest returns nil if no entrant finishes.
func fastest(field []*entrant) *entrant {
	field = slices.DeleteFunc(slices.Clone(field), func(e *entrant) bool { return !e.finishes() })
	if len(field) == 0 {
		return nil
	}
	return slices.MinFunc(field, func(a, b *entrant) int { return cmp.Compare(a.median(), b.median()) })
}

// fileSize is zero for a file that is not there.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
