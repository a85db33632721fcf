package posed

import "github.com/meshexport/meshexport/mesh"

// Corners is 1 for points, 2 for lines and 3 for triangles.
func Corners(mode mesh.Mode) int {
	switch mode {
	case mesh.Points:
		return 1
	case mesh.Lines, mesh.LineLoop, mesh.LineStrip:
		return 2
	default:
		return 3
	}
}

// Path returns the vertices that a primitive visits, in order. The caller must not change them.
func Path(p *mesh.Primitive) []uint32 {
	if p.Indices != nil {
		return p.Indices
	}
	path := make([]uint32, len(p.Vertices.Positions))
	for i := range path {
		path[i] = uint32(i)
	}
	return path
}

// Indices returns the corners of each of a primitive's shapes, with strips, loops and fans
// unrolled. The caller must not change them.
func Indices(p *mesh.Primitive) []uint32 {
	if Corners(p.Mode) == 3 {
		return p.Triangles()
	}
	path := Path(p)
	if p.Mode == mesh.Points || p.Mode == mesh.Lines {
		return path[:len(path)-len(path)%Corners(p.Mode)]
	}
	ends := make([]uint32, 0, 2*len(path))
	for i := 1; i < len(path); i++ {
		ends = append(ends, path[i-1], path[i])
	}
	if p.Mode == mesh.LineLoop && len(path) > 2 {
		ends = append(ends, path[len(path)-1], path[0])
	}
	return ends
}

// OutwardTriangles returns the triangles of a part's first copy, as indices into its own vertices.
// Those that the matrices mirror are turned over.
func OutwardTriangles(rig *mesh.Rig, part mesh.Part, matrices []mesh.Affine) []uint32 {
	indices := rig.AppendFaces(nil, part, matrices)[:3*rig.Primitive(part).TriangleCount()]
	for i := range indices {
		indices[i] -= uint32(part.FirstVertex)
	}
	return indices
}

// InCopy returns which vertex of its copy a span's vertex is. Most spans have one copy, and
// are spared the division.
func InCopy(span *mesh.Span, vertex int) int {
	if count := len(span.Vertices.Positions); vertex >= count {
		return vertex % count
	}
	return vertex
}
