package usd

import (
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/mesh"
)

const byVertex = `interpolation = "vertex"`

// uvName names the primvar of a UV set.
func uvName(set int) string {
	if set == 0 {
		return "st"
	}
	return fmt.Sprint("st", set)
}

func (g *geometry) writePrimvars() {
	v := g.span.Vertices
	if g.hasNormals() {
		g.vectors("normal3f[] normals", gather(v.Normals, g.picks), byVertex)
	}
	for set := range v.UVs {
		if uvs := gather(v.UVs[set], g.picks); len(uvs) > 0 {
			g.array("texCoord2f[] primvars:"+uvName(set), len(uvs), 2, func(dst []byte, i int) []byte {
				return appendTuple(dst, []float32{uvs[i][0], 1 - uvs[i][1]})
			}, byVertex)
		}
	}
	colors := gather(v.Colors, g.picks)
	if len(colors) == 0 {
		return
	}
	g.array("color3f[] primvars:displayColor", len(colors), 3, func(dst []byte, i int) []byte {
		return appendTuple(dst, colors[i][:3])
	}, byVertex)
	if slices.ContainsFunc(colors, func(c mesh.Vec4) bool { return c[3] < 1 }) {
		g.array("float[] primvars:displayOpacity", len(colors), 1, func(dst []byte, i int) []byte {
			return decimal.Float(dst, colors[i][3])
		}, byVertex)
	}
}

// writeInfluences writes every influence of the prim's vertices, with weights that sum to 1.
func (g *geometry) writeInfluences(count int) {
	slots := g.span.Vertices.Influences
	write := func(declaration string, appendInfluence func([]byte, mesh.Influence) []byte) {
		g.array(declaration, count, slots, func(dst []byte, vertex int) []byte {
			if g.picks != nil {
				vertex = int(g.picks[vertex])
			}
			influences := g.span.Influences(make([]mesh.Influence, 0, 16), vertex)
			for _, influence := range influences {
				dst = append(appendInfluence(dst, influence), ',')
			}
			for range slots - len(influences) {
				dst = append(dst, '0', ',')
			}
			return dst[:len(dst)-1]
		}, byVertex, fmt.Sprint("elementSize = ", slots))
	}
	write("int[] primvars:skel:jointIndices", func(dst []byte, in mesh.Influence) []byte {
		return decimal.Int(dst, g.skeleton.boneOf[in.Bind])
	})
	write("float[] primvars:skel:jointWeights", func(dst []byte, in mesh.Influence) []byte {
		return decimal.Float(dst, in.Weight)
	})
	g.set("matrix4d primvars:skel:geomBindTransform", matrix(mesh.IdentityAffine()))
	if g.opts.Skinning == mesh.DualQuaternion.String() {
		g.set("uniform token primvars:skel:skinningMethod", `"dualQuaternion"`)
	}
}
