package main

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

// posingRounds is how often each side runs a batch. The fastest round counts.
const posingRounds = 15

// comparePosing times the deform stage beside a plain C loop, from the same matrices and morph
// weights, after checking that the two agree.
func comparePosing(r *suite.Run, _ string) error {
	models, err := r.Models()
	if err != nil {
		return err
	}
	r.Table("Deforming, in ns a vertex", "Model", "Vertices", "Targets", "C loop", "meshexport, one core", "Speed-up", "meshexport, all cores")
	for _, m := range models {
		if err := comparePosingOf(r, m.Name, m.Rig()); err != nil {
			r.Fail(m.Name, err)
		}
	}
	return nil
}

func comparePosingOf(r *suite.Run, name string, rig *mesh.Rig) error {
	const batchVertices, batchDeltas = 1 << 20, 1 << 27
	if rig.VertexCount == 0 {
		return nil
	}
	instances := max(1, min(batchVertices, batchDeltas/(1+len(rig.Targets)))/rig.VertexCount)
	var palettes []*mesh.Palette
	for i, pose := range rigtest.Poses(rig, instances, 1) {
		palettes = append(palettes, rig.NewPalette())
		rig.Pose(palettes[i], pose)
	}
	loop, err := newCLoop(r.Folder, rig, palettes)
	if err != nil {
		return err
	}

	poser, count := mesh.NewPoser(rig, mesh.LinearBlend), instances*rig.VertexCount
	outputs := []mesh.Output{{Positions: make([]mesh.Vec3, count)}}
	if !morphsNormals(rig) { // the C loop does not
		outputs = append(outputs, mesh.Output{Positions: outputs[0].Positions, Normals: make([]mesh.Vec3, count)})
	}
	for i, out := range outputs {
		peer, posed, err := loop.run(count, len(out.Normals) > 0)
		if err != nil {
			return err
		}
		deform := func() error { return poser.Deform(out, palettes...) }
		one, errOne := fastestRound(1, deform)
		all, errAll := fastestRound(runtime.GOMAXPROCS(0), deform)
		if err := errors.Join(errOne, errAll, rigtest.ClosePositions(out.Positions, posed[:count]),
			rigtest.Close(out.Normals, posed[count:], rigtest.NormalTolerance)); err != nil {
			return err
		}
		label := name + []string{"", ", with normals"}[i]
		r.Record(suite.Row{Part: "posing", Model: label, Method: "meshexport", Ours: true, Instances: instances, Seconds: one})
		r.Record(suite.Row{Part: "posing", Model: label, Method: "C loop", Instances: instances, Seconds: peer})
		each := func(seconds float64) string { return fmt.Sprintf("%.2f", 1e9*seconds/float64(count)) }
		r.Line(label, strconv.Itoa(rig.VertexCount), strconv.Itoa(len(rig.Targets)), each(peer), each(one), fmt.Sprintf("%.1f×", peer/one), each(all))
	}
	return nil
}

func morphsNormals(rig *mesh.Rig) bool {
	return slices.ContainsFunc(rig.Spans, func(s mesh.Span) bool {
		return slices.ContainsFunc(s.Vertices.Targets, func(t mesh.Target) bool { return len(t.Normals.Values) > 0 })
	})
}

func fastestRound(cores int, round func() error) (seconds float64, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	seconds = math.Inf(1)
	for i := 0; i < posingRounds && err == nil; i++ {
		start := time.Now()
		err = round()
		seconds = min(seconds, time.Since(start).Seconds())
	}
	return seconds, err
}
