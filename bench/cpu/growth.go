package main

import (
	"fmt"
	"path/filepath"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/internal/rigtest"
)

// dimensions lists what a model can have more of, each with the upper end of its usual size.
var dimensions = []struct {
	name   string
	usual  int
	config func(size int) rigtest.Config
}{
	{"vertices", 100_000, func(n int) rigtest.Config { return rigtest.Config{Vertices: n, Joints: 60, Normals: true} }},
	{"joints", 500, func(n int) rigtest.Config { return rigtest.Config{Vertices: 15_000, Joints: n} }},
	{"meshes", 200, func(n int) rigtest.Config { return rigtest.Config{Vertices: 300, Meshes: n, Joints: 60} }},
	{"dense targets", 50, func(n int) rigtest.Config { return rigtest.Config{Vertices: 15_000, Joints: 60, Dense: n} }},
	{"sparse targets", 200, func(n int) rigtest.Config { return rigtest.Config{Vertices: 15_000, Joints: 60, Sparse: n} }},
	{"clips", 100, func(n int) rigtest.Config { return rigtest.Config{Vertices: 15_000, Joints: 60, Clips: n} }},
}

var growthFormats = []string{"ptx", "glb", "usdz", "obj"}

// measureGrowth exports models of a usual size and of ten times that.
func measureGrowth(r *suite.Run, command string) error {
	r.Table("Time and peak memory of a whole export", append([]string{"Model"}, growthFormats...)...)
	in := filepath.Join(r.Folder, "grown.glb")
	for _, d := range dimensions {
		if !r.Wants(d.name) {
			continue
		}
		for _, size := range []int{d.usual, 10 * d.usual} {
			if err := export(in, rigtest.Random(d.config(size))); err != nil {
				return err
			}
			cells := []string{fmt.Sprint(size, " ", d.name)}
			for _, format := range growthFormats {
				out := filepath.Join(r.Folder, "out."+format)
				p := &process{command: []string{command, "-o", out, in}, out: out}
				if err := p.warm(); err != nil {
					return err
				}
				if err := takeTurns(p); err != nil {
					return err
				}
				r.Record(suite.Row{Part: "growth", Model: cells[0], Method: format, Ours: true, Seconds: p.median().Seconds()})
				cells = append(cells, p.String())
			}
			r.Line(cells...)
		}
	}
	return nil
}
