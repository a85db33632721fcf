package usd

import (
	"math"
	"strconv"

	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/mesh"
)

// operations says how an Xform states each property of a joint.
var operations = [...]struct {
	name, declaration string
	identity          mesh.Vec4
}{
	mesh.Translation: {"xformOp:translate", "double3 xformOp:translate", mesh.Vec4{}},
	mesh.Rotation:    {"xformOp:orient", "quatd xformOp:orient", mesh.Vec4{0, 0, 0, 1}},
	mesh.Scale:       {"xformOp:scale", "float3 xformOp:scale", mesh.Vec4{1, 1, 1, 0}},
}

// writeTransform writes the operations of a joint's Xform, less those that do nothing.
func (s *stage) writeTransform(joint int) {
	var order []string
	for i, op := range operations {
		property := mesh.Property(i)
		track, rest := s.clip.joints[joint][property], s.sample(joint, property, atRest)
		if track == nil && rest == op.identity {
			continue
		}
		order = append(order, op.name)
		s.set(op.declaration, string(appendOperand(make([]byte, 0, 160), property, rest)))
		if track != nil {
			s.writeSamples(op.declaration, []*mesh.Track{track}, 4, func(dst []byte, time float32) []byte {
				return appendOperand(dst, property, s.sample(joint, property, time))
			})
		}
	}
	if shear := s.rig.Joints[joint].Shear; shear != nil {
		s.set("matrix4d xformOp:transform:shear", matrix(mesh.AffineOf(shear.Mat4())))
		order = append(order, "xformOp:transform:shear")
	}
	if len(order) > 0 {
		s.tokens("uniform token[] xformOpOrder", order)
	}
}

// writeMatrix gives a prim one matrix for its whole transform.
func (s *stage) writeMatrix(a mesh.Affine) {
	s.set("matrix4d xformOp:transform", matrix(a))
	s.tokens("uniform token[] xformOpOrder", []string{"xformOp:transform"})
}

func appendOperand(dst []byte, property mesh.Property, value mesh.Vec4) []byte {
	if property != mesh.Rotation {
		return appendTuple(dst, value[:3])
	}
	// OpenUSD takes the angle from the arc cosine of the real part, which for a small angle needs
	// more digits than a float32 has.
	var square float64
	for _, x := range value {
		square += float64(x) * float64(x)
	}
	dst = strconv.AppendFloat(append(dst, '('), float64(value[3])/math.Sqrt(square), 'g', 15, 64)
	return append(decimal.Floats(append(dst, ','), value[:3], ','), ')')
}
