package main

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/meshexport/meshexport/mesh"
)

//go:embed c/skin.c
var skinSource string

// cLoop is skin.c, compiled for one rig, and its input.
type cLoop struct{ program, input, output string }

func newCLoop(scratch string, rig *mesh.Rig, palettes []*mesh.Palette) (cLoop, error) {
	loop := cLoop{filepath.Join(scratch, "skin"), filepath.Join(scratch, "skin.in"), filepath.Join(scratch, "skin.out")}
	flat := flatten(rig)
	compile := exec.Command("gcc", "-O3", "-march=native", "-fno-math-errno", fmt.Sprint("-DINFLUENCES=", flat.width),
		"-o", loop.program, "-x", "c", "-", "-lm")
	compile.Stdin = strings.NewReader(skinSource)
	if report, err := compile.CombinedOutput(); err != nil {
		return loop, fmt.Errorf("gcc: %w: %s", err, report)
	}

	fields := []any{
		[]int32{int32(len(palettes)), int32(rig.VertexCount), int32(len(rig.Binds)), int32(len(rig.Targets))},
		mesh.Floats(flat.positions), mesh.Floats(flat.normals), flat.joints, flat.weights,
	}
	for _, target := range flat.targets {
		target = densified(target, rig.VertexCount)
		fields = append(fields, int32(len(target.Values)), target.Indices, mesh.Floats(target.Values))
	}
	for _, palette := range palettes {
		fields = append(fields, mesh.Floats(palette.Matrices))
	}
	for _, palette := range palettes {
		fields = append(fields, palette.Weights)
	}
	var input bytes.Buffer
	for _, field := range fields {
		if err := binary.Write(&input, binary.NativeEndian, field); err != nil {
			return loop, err
		}
	}
	return loop, os.WriteFile(loop.input, input.Bytes(), 0o666)
}

// run returns the time of a batch of count vertices, and its positions followed by any normals.
func (c cLoop) run(count int, normals bool) (seconds float64, posed []mesh.Vec3, err error) {
	flag := "0"
	if normals {
		flag, count = "1", 2*count
	}
	report, err := exec.Command(c.program, c.input, c.output, flag, strconv.Itoa(posingRounds)).Output()
	if err != nil {
		return 0, nil, fmt.Errorf("the C loop: %w", err)
	}
	data, err := os.ReadFile(c.output)
	if err != nil {
		return 0, nil, err
	}
	posed = make([]mesh.Vec3, count)
	if _, err := binary.Decode(data, binary.NativeEndian, mesh.Floats(posed)); err != nil {
		return 0, nil, err
	}
	seconds, err = strconv.ParseFloat(string(bytes.TrimSpace(report)), 64)
	return seconds, posed, err
}

// flatRig is all of a rig's output as one mesh, with width influences for every vertex.
type flatRig struct {
	positions, normals []mesh.Vec3
	width              int
	joints             []int32
	weights            []float32
	targets            []mesh.Deltas
}

func flatten(rig *mesh.Rig) flatRig {
	flat := flatRig{targets: make([]mesh.Deltas, len(rig.Targets))}
	var influences [][]mesh.Influence
	for s := range rig.Spans {
		span := &rig.Spans[s]
		for range span.Copies {
			for t, target := range span.Vertices.Targets {
				appendDeltas(&flat.targets[span.FirstTarget+t], target.Positions, len(flat.positions))
			}
			flat.positions = append(flat.positions, span.Vertices.Positions...)
			flat.normals = append(flat.normals, rig.Normals(span)...)
		}
		for v := range span.VertexCount() {
			own := span.Influences(nil, v)
			influences, flat.width = append(influences, own), max(flat.width, len(own))
		}
	}
	flat.joints, flat.weights = make([]int32, flat.width*len(influences)), make([]float32, flat.width*len(influences))
	for v, own := range influences {
		for s, influence := range own {
			flat.joints[v*flat.width+s], flat.weights[v*flat.width+s] = influence.Bind, influence.Weight
		}
	}
	return flat
}

func appendDeltas(dst *mesh.Deltas, src mesh.Deltas, firstVertex int) {
	for i, value := range src.Values {
		vertex := uint32(i)
		if src.Indices != nil {
			vertex = src.Indices[i]
		}
		if value != (mesh.Vec3{}) {
			dst.Indices, dst.Values = append(dst.Indices, uint32(firstVertex)+vertex), append(dst.Values, value)
		}
	}
}

// densified returns sparse deltas as dense ones, if the C loop is faster with those.
func densified(d mesh.Deltas, vertices int) mesh.Deltas {
	if len(d.Values) < vertices/4 {
		return d
	}
	dense := mesh.Deltas{Values: make([]mesh.Vec3, vertices)}
	for i, vertex := range d.Indices {
		dense.Values[vertex] = d.Values[i]
	}
	return dense
}
