package obj

import (
	"cmp"
	"slices"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/stream"
	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/internal/srgb"
	"github.com/meshexport/meshexport/mesh"
)

// geometry describes one frame. Positions come first, in the order of the other formats' vertices.
type geometry struct {
	stream.File
	frame *posed.Frame

	// These give the number of the "vt" or "vn" statement for the first vertex of each of a node's spans.
	firstUV     map[mappedSpan]int
	firstNormal map[*mesh.Span]int

	uvs, normals int // the statements so far
}

// mappedSpan is one block of "vt" statements. A span has several if its materials map it in several ways.
type mappedSpan struct {
	span    *mesh.Span
	mapping posed.Mapping
}

func (l *library) describe(f *posed.Frame) *stream.File {
	g := &geometry{frame: f}
	g.Print("# ", exporter.Signature(), "\n")
	if l.names != nil {
		g.Print("mtllib ", l.file.Name, "\n")
	}
	// Readers expect every vertex to have a colour, or none.
	colors := slices.ContainsFunc(f.Spans, func(s mesh.Span) bool { return len(s.Vertices.Colors) > 0 })
	for i := range f.Spans {
		g.addPositions(&f.Spans[i], colors)
	}
	objects, node, corners := unique.Names{}, mesh.None, 0
	part, first := mesh.None, numbering{}
	for i := range f.Pieces {
		p := &f.Pieces[i]
		if p.Span.Node != node {
			g.firstUV, g.firstNormal = map[mappedSpan]int{}, map[*mesh.Span]int{}
		}
		// Some readers, such as three.js, take an object with any line or point to have no faces.
		if p.Span.Node != node || p.Corners != corners {
			node, corners = p.Span.Node, p.Corners
			name := cmp.Or(f.Model.Nodes[node].Name, f.Model.Meshes[p.Span.Mesh].Name, "mesh")
			g.Print("o ", objects.Take(word(name), ""), "\n")
		}
		if p.Part != part {
			part, first = p.Part, numbering{p.Span.FirstVertex + 1, g.addUVs(p), g.addNormals(p)}
			if l.names != nil {
				g.Print("usemtl ", l.names[p.Material], "\n")
			}
		}
		g.addShapes(p, first)
	}
	return &g.File
}

func (g *geometry) addPositions(span *mesh.Span, colors bool) {
	positions := g.frame.Positions[span.FirstVertex:]
	g.Rows(span.VertexCount(), 3, func(dst []byte, from, to int) []byte {
		for i := from; i < to; i++ {
			dst = decimal.Floats(append(dst, "v "...), positions[i][:], ' ')
			if own := span.Vertices.Colors; len(own) > 0 {
				c := &own[posed.InCopy(span, i)]
				dst = decimal.Floats(append(dst, ' '), []float32{srgb.Encode(c[0]), srgb.Encode(c[1]), srgb.Encode(c[2])}, ' ')
			} else if colors {
				dst = append(dst, " 1 1 1"...)
			}
			dst = append(dst, '\n')
		}
		return dst
	})
}

// addUVs returns the number of the "vt" for the first vertex of a piece's span, or 0 if it has none.
func (g *geometry) addUVs(p *posed.Piece) int {
	key := mappedSpan{p.Span, posed.NewMapping(p.Span.Vertices, posed.Material(g.frame.Model, p.Material).BaseColorMap)}
	if p.Corners == 1 || !key.mapping.Exists() {
		return 0
	}
	if g.firstUV[key] == 0 {
		g.firstUV[key] = g.uvs + 1
		g.uvs += p.Span.VertexCount()
		g.Rows(p.Span.VertexCount(), 2, func(dst []byte, from, to int) []byte {
			for i := from; i < to; i++ {
				uv := key.mapping.At(posed.InCopy(p.Span, i))
				dst = append(decimal.Floats(append(dst, "vt "...), uv[:], ' '), '\n')
			}
			return dst
		})
	}
	return g.firstUV[key]
}

// addNormals is addUVs for "vn". Only a face can refer to a normal, but readers pair the two lists
// of a point cloud.
func (g *geometry) addNormals(p *posed.Piece) int {
	if p.Corners == 2 || len(p.Span.Vertices.Normals) == 0 {
		return 0
	}
	if g.firstNormal[p.Span] == 0 {
		g.firstNormal[p.Span] = g.normals + 1
		g.normals += p.Span.VertexCount()
		normals := g.frame.Normals[p.Span.FirstVertex:]
		g.Rows(p.Span.VertexCount(), 3, func(dst []byte, from, to int) []byte {
			for i := from; i < to; i++ {
				dst = append(decimal.Floats(append(dst, "vn "...), normals[i][:], ' '), '\n')
			}
			return dst
		})
	}
	if p.Corners == 1 {
		return 0
	}
	return g.firstNormal[p.Span]
}

func (g *geometry) addShapes(p *posed.Piece, first numbering) {
	appendShapes := first.appendShapes
	if p.Corners == 3 && first.inStep() && first.position+p.Span.VertexCount() <= decimal.MaxWord {
		appendShapes = first.appendTrianglesInStep
	}
	g.Rows(p.Count(), 2*p.Corners, func(dst []byte, from, to int) []byte {
		return appendShapes(dst, p.Corners, p.Base-p.Span.FirstVertex, p.Indices[from*p.Corners:to*p.Corners])
	})
}
