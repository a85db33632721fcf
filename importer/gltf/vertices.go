package gltf

import (
	"github.com/qmuntal/gltf"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// vertexReader reads the attributes of one primitive.
type vertexReader struct {
	*reader
	*primitive
	count int
}

func (r *reader) vertices(p *primitive, positions int) *mesh.Vertices {
	vr := vertexReader{r, p, r.Accessors[positions].Count}
	if p.draco != nil {
		vr.count = p.draco.stream.VertexCount // real files have accessors that disagree with it
	}
	r.Check(source.CheckCount("vertices", vr.count, source.MaxVertices))
	v := &mesh.Vertices{
		Positions: gltfdoc.Cast[mesh.Vec3](vr.exactly(gltf.POSITION, 3)),
		Normals:   gltfdoc.Cast[mesh.Vec3](vr.exactly(gltf.NORMAL, 3)),
		Tangents:  gltfdoc.Cast[mesh.Vec4](vr.reshaped(gltf.TANGENT, 4, 1)),
	}
	if accessor, ok := p.attributes.get(gltf.COLOR_0); ok {
		r.Accessors[accessor].Normalized = true // integer colours can mean nothing else
		v.Colors = gltfdoc.Cast[mesh.Vec4](vr.reshaped(gltf.COLOR_0, 4, 1))
	}
	for name := p.attributes.set("TEXCOORD_", 0); name != ""; name = p.attributes.set("TEXCOORD_", len(v.UVs)) {
		v.UVs = append(v.UVs, gltfdoc.Cast[mesh.Vec2](vr.reshaped(name, 2, 0)))
	}
	vr.readInfluences(v)
	if len(p.targets) > 0 {
		v.Targets = make([]mesh.Target, len(p.targets))
	}
	for i, target := range p.targets {
		v.Targets[i].Positions = vr.deltas(target, gltf.POSITION)
		if len(v.Normals) > 0 {
			v.Targets[i].Normals = vr.deltas(target, gltf.NORMAL)
		}
		if len(v.Tangents) > 0 {
			v.Targets[i].Tangents = vr.deltas(target, gltf.TANGENT)
		}
	}
	return v
}

// attribute returns an attribute's numbers and how many each vertex has, or nothing if it is absent.
func attribute[T gltfdoc.Number](r vertexReader, name string) (all []T, width int) {
	index, ok := r.attributes.get(name)
	if !ok || r.Failed() {
		return nil, 0
	}
	accessor := &r.Accessors[index]
	if r.draco != nil {
		if _, ok := r.draco.ids.get(name); ok || accessor.View == mesh.None && accessor.Sparse == nil {
			return dracoAttribute[T](r, name, accessor)
		}
	}
	r.checkCount("", name, index)
	return numbers[T](r.reader, index, 0), accessor.Width()
}

func (r vertexReader) checkCount(owner, name string, accessor int) {
	if count := r.Accessors[accessor].Count; count != r.count {
		r.Fail("%s%s (accessor %d) has %d elements, but there are %d vertices", owner, name, accessor, count, r.count)
	}
}

func (r vertexReader) exactly(name string, width int) []float32 {
	all, found := attribute[float32](r, name)
	if found != 0 && found != width {
		r.Fail("%s has %d numbers for each vertex, expected %d", name, found, width)
	}
	return all
}

func (r vertexReader) reshaped(name string, width int, pad float32) []float32 {
	all, found := attribute[float32](r, name)
	return r.reshape(all, found, width, pad)
}

// readInfluences lays each vertex's sets of joints and weights side by side.
func (r vertexReader) readInfluences(v *mesh.Vertices) {
	var joints [][]uint16
	var weights [][]float32
	for set := 0; r.attributes.set("JOINTS_", set) != ""; set++ {
		j, jointWidth := attribute[uint16](r, r.attributes.set("JOINTS_", set))
		w, weightWidth := attribute[float32](r, r.attributes.set("WEIGHTS_", set))
		if jointWidth != weightWidth {
			r.Fail("each vertex has %d joints in JOINTS_%d, but %d weights in WEIGHTS_%[2]d", jointWidth, set, weightWidth)
		}
		joints, weights = append(joints, j), append(weights, w)
		v.Influences += jointWidth
	}
	if !r.Failed() && r.count > 0 {
		v.Joints, v.Weights = interleave(joints, r.count, v.Influences), interleave(weights, r.count, v.Influences)
	}
}

func interleave[T any](sets [][]T, count, width int) []T {
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0]
	}
	all := make([]T, count*width)
	rest := gltfdoc.Cast[byte](all)
	stride := len(rest) / count
	for _, set := range sets {
		rows := gltfdoc.Cast[byte](set)
		size := len(rows) / count
		gltfdoc.CopyRows(rest, stride, rows, size, size)
		rest = rest[size:]
	}
	return all
}

// deltas keeps a sparse target sparse.
func (r vertexReader) deltas(target attributes, name string) mesh.Deltas {
	index, ok := target.get(name)
	if !ok {
		return mesh.Deltas{}
	}
	if r.checkCount("a target's ", name, index); r.Failed() {
		return mesh.Deltas{}
	}
	accessor := &r.Accessors[index]
	width := accessor.Width()
	if width != 3 && (width != 4 || name != gltf.TANGENT) {
		r.Fail("a target's %s (accessor %d) has %d numbers for each vertex, expected 3", name, index, width)
		return mesh.Deltas{}
	}
	if accessor.View == mesh.None {
		indices, values, err := gltfdoc.ReadSparse[float32](r.data, index)
		if r.Check(err); isIncreasing(indices) {
			return mesh.Deltas{Indices: indices, Values: gltfdoc.Cast[mesh.Vec3](r.reshape(values, width, 3, 0))}
		}
	}
	return mesh.Deltas{Values: gltfdoc.Cast[mesh.Vec3](r.reshape(numbers[float32](r.reader, index, 0), width, 3, 0))}
}

func isIncreasing(indices []uint32) bool {
	for i := 1; i < len(indices); i++ {
		if indices[i] <= indices[i-1] {
			return false
		}
	}
	return true
}
