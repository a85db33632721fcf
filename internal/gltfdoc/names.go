package gltfdoc

import "github.com/meshexport/meshexport/mesh"

// How a file spells the model's enumerations. Each table is indexed by the model's value.
var (
	Modes = []int{
		mesh.Points: 0, mesh.Lines: 1, mesh.LineLoop: 2, mesh.LineStrip: 3,
		mesh.Triangles: 4, mesh.TriangleStrip: 5, mesh.TriangleFan: 6,
	}
	Properties     = []string{mesh.Translation: "translation", mesh.Rotation: "rotation", mesh.Scale: "scale", mesh.Weights: "weights"}
	Interpolations = []string{mesh.Linear: "LINEAR", mesh.Step: "STEP", mesh.CubicSpline: "CUBICSPLINE"}
	AlphaModes     = []string{mesh.Opaque: "OPAQUE", mesh.Mask: "MASK", mesh.Blend: "BLEND"}
	Wraps          = []int{mesh.Repeat: 10497, mesh.Clamp: 33071, mesh.Mirror: 33648}
)

// MetallicRoughness is the member of a material that holds its surface.
const MetallicRoughness = "pbrMetallicRoughness"

// MapPaths locates each of [mesh.Material.Maps] in its JSON.
var MapPaths = [...]string{
	MetallicRoughness + ".baseColorTexture", MetallicRoughness + ".metallicRoughnessTexture",
	"normalTexture", "occlusionTexture", "emissiveTexture",
}

// The extensions that a model's materials take something from.
const (
	EmissiveStrength   = "KHR_materials_emissive_strength"
	SpecularGlossiness = "KHR_materials_pbrSpecularGlossiness"
	TextureTransform   = "KHR_texture_transform"
)
