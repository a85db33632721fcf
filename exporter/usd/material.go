package usd

import (
	"math"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/texture"
	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/mesh"
)

// material is a material that the scene uses.
type material struct {
	*mesh.Material
	name   primName
	colors bool // whether any vertices that use it have colours
}

// findMaterials names the materials in use, and reads their images.
func (s *stage) findMaterials(files *exporter.SideNames) {
	s.materialOf = map[int]*material{}
	var maps []*mesh.Texture
	names := unique.Names{}
	for _, part := range s.rig.Parts {
		p := s.rig.Primitive(part)
		if p.Material == mesh.None {
			continue
		}
		m := s.materialOf[p.Material]
		if m == nil {
			m = &material{Material: &s.rig.Model.Materials[p.Material]}
			m.name = newName(names, m.Name, "material")
			s.materials, s.materialOf[p.Material] = append(s.materials, m), m
			for _, t := range m.Maps() {
				maps = append(maps, *t)
			}
		}
		m.colors = m.colors || len(p.Vertices.Colors) > 0
	}
	s.textures = texture.NewSet(s.rig.Model, maps, files)
}

func (s *stage) writeMaterials() {
	if len(s.materials) == 0 {
		return
	}
	s.open("def Scope", primName{id: materialsScope}, "")
	for _, m := range s.materials {
		s.open("def Material", m.name, "")
		(&network{stage: s, material: m}).write()
		s.close()
	}
	s.close()
}

// network writes the shaders of one material.
type network struct {
	*stage
	*material
}

// output returns the reference to an output of one of the material's shaders.
func (n *network) output(shader, name string) string {
	return n.path(materialsScope, n.name.id, shader+".outputs:"+name)
}

func (n *network) openShader(name, id string) {
	n.open("def Shader", primName{id: name}, "")
	n.set("uniform token info:id", quote(id))
}

func (n *network) write() {
	n.set("token outputs:surface.connect", n.output("Surface", "surface"))
	base := n.writeTexture("BaseColor", n.BaseColorMap, "sRGB", n.BaseColor, 0)
	metal := n.writeTexture("MetallicRoughness", n.MetallicRoughnessMap, "raw", mesh.Vec4{1, n.Roughness, n.Metallic, 1}, 0)
	emissive := n.writeTexture("Emissive", n.EmissiveMap, "sRGB", n.Emissive.Vec4(1), 0)
	normal := n.writeTexture("Normal", n.NormalMap, "raw", mesh.Vec4{2, 2, 2, 1}, -1)
	occlusion := n.writeTexture("Occlusion", n.OcclusionMap, "raw", mesh.Vec4{1, 1, 1, 1}, 0)

	// UsdPreviewSurface cannot multiply colours, so those of vertices count only on plain white.
	diffuse, diffuseOutput := base, "rgb"
	if base == "" && n.colors && n.BaseColor.Vec3() == (mesh.Vec3{1, 1, 1}) {
		diffuse, diffuseOutput = "VertexColor", "result"
		n.writeReader(diffuse, "float3", "displayColor", tuple(1, 1, 1))
	}

	n.openShader("Surface", "UsdPreviewSurface")
	n.writeInput("color3f inputs:diffuseColor", tuple(n.BaseColor[:3]...), diffuse, diffuseOutput)
	n.writeInput("color3f inputs:emissiveColor", tuple(n.Emissive[:]...), emissive, "rgb")
	n.writeInput("float inputs:metallic", number(n.Metallic), metal, "b")
	n.writeInput("float inputs:roughness", number(n.Roughness), metal, "g")
	n.writeInput("normal3f inputs:normal", "", normal, "rgb")
	n.writeInput("float inputs:occlusion", "", occlusion, "r")
	if n.AlphaMode != mesh.Opaque {
		n.writeInput("float inputs:opacity", number(n.BaseColor[3]), base, "a")
	}
	if n.AlphaMode == mesh.Mask {
		n.set("float inputs:opacityThreshold", number(n.AlphaCutoff))
	}
	n.line("token outputs:surface")
	n.close()
}

// writeInput connects an input to a shader or, if that is empty, sets it to a value that is not.
func (n *network) writeInput(declaration, value, shader, output string) {
	if shader != "" {
		n.set(declaration+".connect", n.output(shader, output))
	} else if value != "" {
		n.set(declaration, value)
	}
}

// writeTexture writes the shaders that look up a texture, and returns name, or "" if there is no image.
func (n *network) writeTexture(name string, t *mesh.Texture, colorSpace string, scale mesh.Vec4, bias float32) string {
	file := n.textures.Name(t)
	if file == "" {
		return ""
	}
	coordinates := name + "UV"
	n.writeReader(coordinates, "float2", uvName(t.UVSet), tuple(0, 0))
	if t.Transform != nil {
		n.writeUVTransform(name+"Transform", coordinates, t.Transform)
		coordinates = name + "Transform"
	}
	wraps := [...]string{mesh.Repeat: "repeat", mesh.Clamp: "clamp", mesh.Mirror: "mirror"}
	n.openShader(name, "UsdUVTexture")
	n.set("asset inputs:file", "@./"+file+"@")
	n.set("float2 inputs:st.connect", n.output(coordinates, "result"))
	n.set("token inputs:sourceColorSpace", quote(colorSpace))
	n.set("token inputs:wrapS", quote(wraps[t.WrapS]))
	n.set("token inputs:wrapT", quote(wraps[t.WrapT]))
	n.set("float4 inputs:scale", tuple(scale[:]...))
	n.set("float4 inputs:bias", tuple(bias, bias, bias, 0))
	n.line("float3 outputs:rgb")
	for _, channel := range "rgba" {
		n.line("float outputs:", string(channel))
	}
	n.close()
	return name
}

func (n *network) writeReader(name, kind, primvar, fallback string) {
	n.openShader(name, "UsdPrimvarReader_"+kind)
	n.set("string inputs:varname", quote(primvar))
	n.set(kind+" inputs:fallback", fallback)
	n.line(kind, " outputs:result")
	n.close()
}

// writeUVTransform restates a glTF texture transform, which scales, rotates and translates, for
// coordinates whose v runs the other way.
func (n *network) writeUVTransform(name, source string, m *mesh.Mat3) {
	u, v := mesh.Vec2{m[0], -m[1]}, mesh.Vec2{-m[3], m[4]} // where the axes go
	angle := math.Atan2(float64(u[1]), float64(u[0]))
	sin, cos := math.Sincos(angle)
	n.openShader(name, "UsdTransform2d")
	n.set("float2 inputs:in.connect", n.output(source, "result"))
	n.set("float2 inputs:scale", tuple(u.Len(), v.Dot(mesh.Vec2{float32(-sin), float32(cos)})))
	n.set("float inputs:rotation", number(float32(angle*180/math.Pi)))
	n.set("float2 inputs:translation", tuple(m[3]+m[6], 1-m[4]-m[7]))
	n.line("float2 outputs:result")
	n.close()
}
