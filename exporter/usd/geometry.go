package usd

import (
	"slices"
	"strings"

	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/mesh"
)

// geometry is the content of one prim: all the triangles of a span, as a Mesh, or one of its
// primitives of points or lines.
type geometry struct {
	*stage
	span       *mesh.Span
	primitives []int // of the span's mesh
	corners    int

	// picks lists the span's vertex for each of the prim's, since USD has no indices for points
	// and lines. It is nil if the prim has all the vertices in their order, as a Mesh does.
	picks []uint32

	shared    bool   // by several prims
	reference string // the metadata by which they refer to it
	children  unique.Names
}

func (s *stage) newGeometries(span *mesh.Span) (geometries []*geometry) {
	var surface *geometry
	for _, index := range span.Primitives {
		p := &s.rig.Model.Meshes[span.Mesh].Primitives[index]
		g := &geometry{stage: s, span: span, corners: posed.Corners(p.Mode), children: unique.Names{}}
		switch {
		case p.Mode == mesh.Points && p.Indices == nil: // all the vertices
		case p.Mode == mesh.LineStrip:
			g.picks = posed.Path(p)
		case g.corners < 3:
			g.picks = posed.Indices(p)
		case surface != nil:
			surface.primitives = append(surface.primitives, index)
			continue
		default:
			surface = g
		}
		g.primitives = []int{index}
		if g.picks == nil || len(g.picks) >= g.corners {
			geometries = append(geometries, g)
		}
	}
	return geometries
}

func (g *geometry) primitive(i int) *mesh.Primitive {
	return &g.rig.Model.Meshes[g.span.Mesh].Primitives[g.primitives[i]]
}

func (g *geometry) kind() string {
	return [...]string{1: "Points", 2: "BasisCurves", 3: "Mesh"}[g.corners]
}

func (g *geometry) isDeformed() bool {
	return g.span.Skinned || len(g.span.Vertices.Targets) > 0
}

// hasNormals leaves out those of lines, which would turn them into ribbons.
func (g *geometry) hasNormals() bool { return g.corners != 2 && len(g.span.Vertices.Normals) > 0 }

// material returns the material that all the primitives have, or nil.
func (g *geometry) material() *material {
	first := g.primitive(0).Material
	for i := range g.primitives {
		if g.primitive(i).Material != first {
			return nil
		}
	}
	return g.materialOf[first]
}

// schemas returns the metadata that let the prim have its bindings.
func (g *geometry) schemas() string {
	var names []string
	if g.material() != nil {
		names = append(names, `"MaterialBindingAPI"`)
	}
	if g.isDeformed() {
		names = append(names, `"SkelBindingAPI"`)
	}
	if names == nil {
		return ""
	}
	return "prepend apiSchemas = [" + strings.Join(names, ", ") + "]"
}

func (g *geometry) write() {
	v := g.span.Vertices
	positions := gather(v.Positions, g.picks)
	low, high := bounds(positions)
	g.vectors("point3f[] points", positions)
	if g.corners == 3 {
		g.writeFaces()
	} else {
		width := high.Sub(low).Len() / 200
		margin := mesh.Vec3{width, width, width}
		low, high = low.Sub(margin), high.Add(margin)
		g.writeStrokes(width)
	}
	g.vectors("float3[] extent", []mesh.Vec3{low, high})
	g.writePrimvars()
	if m := g.material(); m != nil {
		g.set("rel material:binding", g.path(materialsScope, m.name.id))
	} else if len(g.primitives) > 1 {
		g.writeSubsets()
	}
	if g.isDeformed() {
		g.set("rel skel:skeleton", g.path(skeletonPrim))
	}
	if g.span.Skinned {
		g.writeInfluences(len(positions))
	}
	g.writeBlendShapes()
}

func (g *geometry) writeFaces() {
	var indices []uint32
	doubleSided := false
	for i := range g.primitives {
		p := g.primitive(i)
		doubleSided = doubleSided || posed.Material(g.rig.Model, p.Material).DoubleSided
		if indices == nil {
			indices = g.triangles(i)
		} else {
			indices = append(indices, g.triangles(i)...)
		}
	}
	g.array("int[] faceVertexCounts", len(indices)/3, 1, func(dst []byte, _ int) []byte { return append(dst, '3') })
	g.integers("int[] faceVertexIndices", indices)
	g.set("uniform token subdivisionScheme", `"none"`)
	if doubleSided {
		g.set("uniform bool doubleSided", "1")
	}
}

// triangles returns a primitive's corners. USD turns faces over under a mirrored Xform, but not
// under mirrored joints, so that is done here.
func (g *geometry) triangles(i int) []uint32 {
	p := g.primitive(i)
	if !g.span.Skinned || !g.skeleton.mirrors {
		return p.Triangles()
	}
	part := mesh.Part{Node: g.span.Node, Primitive: g.primitives[i], FirstVertex: g.span.FirstVertex}
	return posed.OutwardTriangles(g.rig, part, g.rest.Matrices)
}

func (g *geometry) writeStrokes(width float32) {
	g.line("float[] widths = [", number(width), `] (interpolation = "constant")`)
	if g.corners == 1 {
		return
	}
	counts := []uint32{uint32(len(g.picks))}
	if g.primitive(0).Mode != mesh.LineStrip {
		counts = slices.Repeat([]uint32{2}, len(g.picks)/2)
	}
	g.set("uniform token type", `"linear"`)
	g.integers("int[] curveVertexCounts", counts)
}

func (g *geometry) writeSubsets() {
	g.set("uniform token subsetFamily:materialBind:familyType", `"nonOverlapping"`)
	next := 0
	for i := range g.primitives {
		first, count := next, g.primitive(i).TriangleCount()
		next += count
		m := g.materialOf[g.primitive(i).Material]
		if m == nil || count == 0 {
			continue
		}
		g.open("def GeomSubset", newName(g.children, m.name.id, ""), `prepend apiSchemas = ["MaterialBindingAPI"]`)
		g.set("uniform token elementType", `"face"`)
		g.set("uniform token familyName", `"materialBind"`)
		g.array("int[] indices", count, 1, func(dst []byte, i int) []byte { return decimal.Int(dst, first+i) })
		g.set("rel material:binding", g.path(materialsScope, m.name.id))
		g.close()
	}
}

// gather returns the values at the indices, or all the values if the indices are nil.
func gather[T any](values []T, indices []uint32) []T {
	if indices == nil || len(values) == 0 {
		return values
	}
	gathered := make([]T, len(indices))
	for i, index := range indices {
		gathered[i] = values[index]
	}
	return gathered
}

// bounds returns the least and the greatest corner of the box around some points.
func bounds(points []mesh.Vec3) (low, high mesh.Vec3) {
	low, high = points[0], points[0]
	for i := range points {
		for axis, x := range &points[i] {
			// Comparing is quicker than min and max, which look out for NaN.
			if x < low[axis] {
				low[axis] = x
			}
			if x > high[axis] {
				high[axis] = x
			}
		}
	}
	return low, high
}
