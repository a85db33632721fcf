// Package stl exports the posed triangles of a model as STL.
package stl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/stream"
	"github.com/meshexport/meshexport/mesh"
)

// Exporter is the format "stl". It reads the options Clip, Times, FPS, Loop, Skinning, Scale, Up and ASCII.
type Exporter struct{}

// Format implements [exporter.Exporter].
func (Exporter) Format() exporter.Format {
	return exporter.Format{
		Name:       "stl",
		Extensions: []string{".stl"},
		Summary:    "posed triangles for printing, binary or ASCII",
		Omits:      "rig, clips, materials, colours, UVs, vertex normals, points and lines",
	}
}

// Validate implements [exporter.Exporter]. It refuses a scene with no triangles.
func (Exporter) Validate(m *mesh.Model, opts exporter.Options) error {
	_, err := newFrame(m, opts)
	return err
}

// EstimateSize implements [exporter.Exporter], exactly for binary files.
func (Exporter) EstimateSize(m *mesh.Model, opts exporter.Options) (int64, error) {
	f, err := newFrame(m, opts)
	if err != nil {
		return 0, err
	}
	if opts.ASCII {
		return f.EstimateSize(describeText)
	}
	return int64(len(f.Times)) * (titleSize + 4 + facetSize*int64(f.FaceCount())), nil
}

// Export implements [exporter.Exporter].
func (Exporter) Export(ctx context.Context, out exporter.Output, m *mesh.Model, opts exporter.Options) error {
	f, err := newFrame(m, opts)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(f.Parts, func(p mesh.Part) bool { return posed.Corners(f.Primitive(p).Mode) < 3 }) {
		out.Warn("points and lines are left out: STL holds only triangles")
	}
	if opts.ASCII {
		return f.Write(ctx, out, describeText)
	}
	return f.Write(ctx, out, describeBinary)
}

func newFrame(m *mesh.Model, opts exporter.Options) (*posed.Frame, error) {
	s, err := posed.NewScene(m, opts)
	if err != nil {
		return nil, err
	}
	switch count := int64(s.FaceCount()); {
	case count == 0:
		return nil, errors.New("the scene has no triangles, and STL holds nothing else; PLY and OBJ hold points and lines")
	case count > math.MaxUint32:
		return nil, fmt.Errorf("the scene has %d triangles; STL holds at most %d", count, uint32(math.MaxUint32))
	}
	return s.NewFrame(false), nil
}

const (
	titleSize = 80
	facetSize = 50
)

func describeBinary(f *posed.Frame) *stream.File {
	file := new(stream.File)
	title := fmt.Appendf(nil, "%-*.*s", titleSize, titleSize, exporter.Signature())
	file.Print(string(binary.LittleEndian.AppendUint32(title, uint32(f.Count(3)))))
	addFacets(file, f, 4, appendBinary)
	return file
}

func describeText(f *posed.Frame) *stream.File {
	file := new(stream.File)
	file.Print("solid ", exporter.Signature(), "\n")
	addFacets(file, f, 20, appendText)
	file.Print("endsolid ", exporter.Signature(), "\n")
	return file
}

func addFacets(file *stream.File, f *posed.Frame, width int, appendFacets func([]byte, []mesh.Vec3, []uint32) []byte) {
	for _, p := range f.Pieces {
		if p.Corners == 3 {
			file.Rows(p.Count(), width, func(dst []byte, from, to int) []byte {
				return appendFacets(dst, f.Positions[p.Base:], p.Indices[3*from:3*to])
			})
		}
	}
}

func appendBinary(dst []byte, positions []mesh.Vec3, indices []uint32) []byte {
	start, size := len(dst), len(indices)/3*facetSize
	dst = slices.Grow(dst, size)[:start+size]
	for out := dst[start:]; len(indices) >= 3; out, indices = out[facetSize:], indices[3:] {
		a, b, c := &positions[indices[0]], &positions[indices[1]], &positions[indices[2]]
		facet := (*[facetSize]byte)(out)
		x, y, z := normal(a, b, c)
		put((*[12]byte)(facet[0:]), x, y, z)
		put((*[12]byte)(facet[12:]), a[0], a[1], a[2])
		put((*[12]byte)(facet[24:]), b[0], b[1], b[2])
		put((*[12]byte)(facet[36:]), c[0], c[1], c[2])
		facet[48], facet[49] = 0, 0
	}
	return dst
}

func put(dst *[12]byte, x, y, z float32) {
	binary.LittleEndian.PutUint32(dst[0:], math.Float32bits(x))
	binary.LittleEndian.PutUint32(dst[4:], math.Float32bits(y))
	binary.LittleEndian.PutUint32(dst[8:], math.Float32bits(z))
}

func appendText(dst []byte, positions []mesh.Vec3, indices []uint32) []byte {
	for ; len(indices) >= 3; indices = indices[3:] {
		x, y, z := normal(&positions[indices[0]], &positions[indices[1]], &positions[indices[2]])
		dst = decimal.Floats(append(dst, "facet normal "...), []float32{x, y, z}, ' ')
		dst = append(dst, "\n outer loop"...)
		for _, index := range indices[:3] {
			dst = decimal.Floats(append(dst, "\n  vertex "...), positions[index][:], ' ')
		}
		dst = append(dst, "\n endloop\nendfacet\n"...)
	}
	return dst
}

// normal returns a triangle's unit normal, or zero if it has no area.
func normal(a, b, c *mesh.Vec3) (x, y, z float32) {
	ux, uy, uz := float64(b[0]-a[0]), float64(b[1]-a[1]), float64(b[2]-a[2])
	vx, vy, vz := float64(c[0]-a[0]), float64(c[1]-a[1]), float64(c[2]-a[2])
	nx, ny, nz := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
	square := nx*nx + ny*ny + nz*nz
	if !(square > 0) {
		return 0, 0, 0
	}
	scale := 1 / math.Sqrt(square)
	return float32(nx * scale), float32(ny * scale), float32(nz * scale)
}
