package main

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/internal/npy"
	"github.com/meshexport/meshexport/mesh"
)

// writeArrays writes a rig as the peers take it: dense .npy files, with no regard to its meshes.
func writeArrays(folder string, m suite.Model) error {
	rig := m.Rig()
	vertices, binds, targets := rig.VertexCount, len(rig.Binds), len(rig.Targets)
	rest, deltas := make([]mesh.Vec3, vertices), make([]mesh.Vec3, targets*vertices)
	skin := make([]float32, vertices*binds)
	for _, span := range rig.Spans {
		for first := 0; first < span.VertexCount(); first += len(span.Vertices.Positions) {
			copy(rest[span.FirstVertex+first:], span.Vertices.Positions)
			for t, target := range span.Vertices.Targets {
				scatter(deltas[(span.FirstTarget+t)*vertices+span.FirstVertex+first:], target.Positions)
			}
		}
		for v := range span.VertexCount() {
			for _, influence := range span.Influences(nil, v) {
				skin[(span.FirstVertex+v)*binds+int(influence.Bind)] = influence.Weight
			}
		}
	}
	err := errors.Join(
		writeArray(folder, "rest", "<f4", mesh.Floats(rest), vertices, 3),
		writeArray(folder, "deltas", "<f4", mesh.Floats(deltas), targets, 3*vertices),
		writeArray(folder, "skin", "<f4", skin, vertices, binds))
	if err != nil || m.Kind != suite.Body {
		return err
	}
	return writeSkeleton(folder, rig)
}

func scatter(dst []mesh.Vec3, deltas mesh.Deltas) {
	if deltas.Indices == nil {
		copy(dst, deltas.Values)
	}
	for i, vertex := range deltas.Indices {
		dst[vertex] = deltas.Values[i]
	}
}

// writeSkeleton writes a body model's tree, its joints at rest, and how each shape moves them.
func writeSkeleton(folder string, rig *mesh.Rig) error {
	var parents []int32
	var joints, shifts []mesh.Vec3
	for _, bind := range rig.Binds {
		parents, joints = append(parents, int32(bind.Parent)), append(joints, bind.Offset.Translation().Mul(-1))
	}
	for _, morph := range rig.Model.Meshes[0].Morphs {
		shifts = append(shifts, morph.JointShifts...)
	}
	return errors.Join(
		writeArray(folder, "parents", "<i4", parents, len(parents)),
		writeArray(folder, "joints", "<f4", mesh.Floats(joints), len(joints), 3),
		writeArray(folder, "shifts", "<f4", mesh.Floats(shifts), len(shifts)/len(joints), 3*len(joints)))
}

func writeArray(folder, name, dtype string, values any, shape ...int) error {
	file, err := binary.Append(npy.Header(dtype, shape...), binary.LittleEndian, values)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name+".npy"), file, 0o666)
}
