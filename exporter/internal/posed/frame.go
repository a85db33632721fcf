package posed

import (
	"slices"

	"github.com/meshexport/meshexport/internal/pages"
	"github.com/meshexport/meshexport/mesh"
)

// Frame is a scene at one moment. Its slices may be the model's, so a format must not change them.
type Frame struct {
	*Scene
	Positions []mesh.Vec3
	Normals   []mesh.Vec3 // empty unless they were asked for and some span has its own
	Pieces    []Piece     // part by part, then copy by copy

	wantNormals bool
	buffers     mesh.Output
	pose        *mesh.Pose
	palette     *mesh.Palette
	indices     map[shapes][]uint32 // shared by the pieces that show one primitive
}

// Piece is the points, lines or triangles of one copy of a part.
type Piece struct {
	Span     *mesh.Span
	Part     int
	Material int // or mesh.None

	// Each point, line or triangle is 1, 2 or 3 Corners in Indices, which count from the copy's first
	// vertex in the frame, Base. Triangles face outward even where the pose mirrors them.
	Corners int
	Indices []uint32
	Base    int
}

// Count counts the piece's points, lines or triangles.
func (p *Piece) Count() int { return len(p.Indices) / p.Corners }

// NewFrame returns a frame for [Frame.Seek] to fill.
func (s *Scene) NewFrame(wantNormals bool) *Frame {
	hasNormals := func(span mesh.Span) bool { return len(span.Vertices.Normals) > 0 }
	pieces := 0
	for _, span := range s.Spans {
		pieces += span.Copies * len(span.Primitives)
	}
	return &Frame{
		Scene:       s,
		Pieces:      make([]Piece, 0, pieces),
		indices:     map[shapes][]uint32{},
		wantNormals: wantNormals && slices.ContainsFunc(s.Spans, hasNormals),
		pose:        s.NewPose(),
		palette:     s.NewPalette(),
	}
}

// Seek poses the frame at one of the scene's times.
func (f *Frame) Seek(frame int) error {
	f.SetPose(f.pose, frame)
	f.Pose(f.palette, f.pose)
	f.findPieces()

	// A scan is one mesh that stays where it is, and need not be copied.
	if len(f.Spans) == 1 && len(f.Targets) == 0 && !f.Spans[0].Skinned &&
		slices.Equal(f.palette.Matrices, []mesh.Affine{mesh.IdentityAffine()}) {
		f.Positions = f.Spans[0].Vertices.Positions
		if f.wantNormals {
			f.Normals = f.Spans[0].Vertices.Normals
		}
		return nil
	}
	if f.buffers.Positions == nil {
		f.buffers.Positions = pages.Make[mesh.Vec3](f.VertexCount)
		if f.wantNormals {
			f.buffers.Normals = pages.Make[mesh.Vec3](f.VertexCount)
		}
	}
	f.Positions, f.Normals = f.buffers.Positions, f.buffers.Normals
	return f.Poser.Deform(f.buffers, f.palette)
}

func (f *Frame) findPieces() {
	f.Pieces = f.Pieces[:0]
	matrices := f.palette.Matrices
	mirrors := slices.ContainsFunc(matrices, mesh.Affine.Mirrors)
	for i, part := range f.Parts {
		span, primitive := f.SpanAt(part.FirstVertex), f.Primitive(part)
		p := Piece{Span: span, Part: i, Material: primitive.Material, Corners: Corners(primitive.Mode)}
		mayTurn := mirrors && p.Corners == 3
		if mayTurn && span.Skinned {
			p.Indices = OutwardTriangles(f.Rig, part, matrices)
		} else {
			p.Indices = f.indicesOf(shapes{primitive, false})
		}
		for c := range span.Copies {
			if mayTurn && !span.Skinned {
				p.Indices = f.indicesOf(shapes{primitive, matrices[span.FirstBind+c].Mirrors()})
			}
			p.Base = span.FirstVertex + c*len(span.Vertices.Positions)
			f.Pieces = append(f.Pieces, p)
		}
	}
}

// shapes names a primitive's shapes, as they are or with every triangle turned over.
type shapes struct {
	primitive *mesh.Primitive
	turned    bool
}

func (f *Frame) indicesOf(s shapes) []uint32 {
	indices, ok := f.indices[s]
	if !ok {
		indices = Indices(s.primitive)
		if s.turned {
			indices = slices.Clone(indices)
			for triangle := range slices.Chunk(indices, 3) {
				triangle[1], triangle[2] = triangle[2], triangle[1]
			}
		}
		f.indices[s] = indices
	}
	return indices
}

// Count counts the frame's shapes that have the given number of corners.
func (f *Frame) Count(corners int) (count int) {
	for i := range f.Pieces {
		if f.Pieces[i].Corners == corners {
			count += f.Pieces[i].Count()
		}
	}
	return count
}
