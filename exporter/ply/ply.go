// Package ply exports the posed mesh of a model as PLY.
package ply

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/stream"
	"github.com/meshexport/meshexport/internal/srgb"
	"github.com/meshexport/meshexport/mesh"
)

// Exporter is the format "ply". It reads the options Clip, Times, FPS, Loop, Skinning, Scale, Up and ASCII.
type Exporter struct{}

// Format implements [exporter.Exporter].
func (Exporter) Format() exporter.Format {
	return exporter.Format{
		Name:       "ply",
		Extensions: []string{".ply"},
		Summary:    "posed mesh or points with normals, UVs and colours, binary or ASCII",
		Omits:      "rig, clips, textures, and materials beyond their base colour",
	}
}

// Validate implements [exporter.Exporter].
func (Exporter) Validate(m *mesh.Model, opts exporter.Options) error {
	_, err := posed.NewVisibleScene(m, opts)
	return err
}

// EstimateSize implements [exporter.Exporter].
func (Exporter) EstimateSize(m *mesh.Model, opts exporter.Options) (int64, error) {
	s, err := posed.NewVisibleScene(m, opts)
	if err != nil {
		return 0, err
	}
	return s.NewFrame(true).EstimateSize(newLayout(s, opts).describe)
}

// Export implements [exporter.Exporter].
func (Exporter) Export(ctx context.Context, out exporter.Output, m *mesh.Model, opts exporter.Options) error {
	s, err := posed.NewVisibleScene(m, opts)
	if err != nil {
		return err
	}
	return s.NewFrame(true).Write(ctx, out, newLayout(s, opts).describe)
}

// layout is what all the frames of an export share. If any span has UVs or colours, all get them.
type layout struct {
	encoding
	surfaces    []surface // by span
	uvs, colors bool
	table       *srgb.Table // if it has colours
}

// surface is what a span takes from the material of its first primitive.
type surface struct {
	mapping posed.Mapping
	tint    mesh.Vec4
}

func newLayout(s *posed.Scene, opts exporter.Options) *layout {
	l := &layout{encoding: encoding{ascii: opts.ASCII}}
	for _, span := range s.Spans {
		material := posed.Material(s.Model, s.Model.Meshes[span.Mesh].Primitives[span.Primitives[0]].Material)
		surface := surface{posed.NewMapping(span.Vertices, material.BaseColorMap), material.BaseColor}
		l.surfaces = append(l.surfaces, surface)
		l.uvs = l.uvs || surface.mapping.Exists()
		l.colors = l.colors || len(span.Vertices.Colors) > 0 || surface.tint != mesh.Vec4{1, 1, 1, 1}
	}
	if l.colors {
		l.table = srgb.Bytes()
	}
	return l
}

func (l *layout) describe(f *posed.Frame) *stream.File {
	file := new(stream.File)
	file.Print(l.header(f))
	for i := range f.Spans {
		file.Rows(f.Spans[i].VertexCount(), l.width(8), func(dst []byte, from, to int) []byte {
			return l.appendVertices(dst, f, i, from, to)
		})
	}
	for _, corners := range []int{3, 2} {
		for _, p := range f.Pieces {
			if p.Corners == corners {
				file.Rows(p.Count(), l.width(3), func(dst []byte, from, to int) []byte {
					return l.appendShapes(dst, corners, p.Base, p.Indices[corners*from:corners*to])
				})
			}
		}
	}
	return file
}

func (l *layout) header(f *posed.Frame) string {
	var text strings.Builder
	properties := func(kind string, names ...string) {
		for _, name := range names {
			fmt.Fprintf(&text, "property %s %s\n", kind, name)
		}
	}
	fmt.Fprintf(&text, "ply\nformat %s 1.0\ncomment %s\nelement vertex %d\n", l.encoding, exporter.Signature(), f.VertexCount)
	properties("float", "x", "y", "z")
	if len(f.Normals) > 0 {
		properties("float", "nx", "ny", "nz")
	}
	if l.uvs {
		properties("float", "s", "t")
	}
	if l.colors {
		properties("uchar", "red", "green", "blue", "alpha")
	}
	if faces := f.Count(3); faces > 0 {
		fmt.Fprintf(&text, "element face %d\n", faces)
		properties("list uchar int", "vertex_indices")
	}
	if edges := f.Count(2); edges > 0 {
		fmt.Fprintf(&text, "element edge %d\n", edges)
		properties("int", "vertex1", "vertex2")
	}
	text.WriteString("end_header\n")

	// After a bare line feed, assimp skips a first byte of data that is a line feed too.
	if !l.ascii && byte(math.Float32bits(f.Positions[0][0])) == '\n' {
		return strings.ReplaceAll(text.String(), "\n", "\r\n")
	}
	return text.String()
}

func (l *layout) appendVertices(dst []byte, f *posed.Frame, spanIndex, from, to int) []byte {
	span, surface := &f.Spans[spanIndex], &l.surfaces[spanIndex]
	for i := from; i < to; i++ {
		var floats [8]float32
		*(*mesh.Vec3)(floats[:]) = f.Positions[span.FirstVertex+i]
		count, vertex := 3, posed.InCopy(span, i)
		if len(f.Normals) > 0 {
			*(*mesh.Vec3)(floats[3:]) = f.Normals[span.FirstVertex+i]
			count += 3
		}
		if surface.mapping.Exists() {
			*(*mesh.Vec2)(floats[count:]) = surface.mapping.At(vertex)
		}
		if l.uvs {
			count += 2
		}
		var bytes []uint8
		if l.colors {
			c := surface.tint
			if colors := span.Vertices.Colors; len(colors) > 0 {
				own := &colors[vertex]
				c = mesh.Vec4{c[0] * own[0], c[1] * own[1], c[2] * own[2], c[3] * own[3]}
			}
			bytes = []uint8{l.table.Byte(c[0]), l.table.Byte(c[1]), l.table.Byte(c[2]), uint8(srgb.Clamp(c[3])*255 + 0.5)}
		}
		dst = l.appendVertex(dst, floats[:count], bytes)
	}
	return dst
}
