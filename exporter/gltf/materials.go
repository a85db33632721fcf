package gltf

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

func (e *editor) writeMaterials() {
	for i, now := range e.model.Materials {
		was := at(e.was.Materials, i, mesh.NewMaterial(""))
		if i < len(e.was.Materials) && sameMaterial(was, now) {
			continue
		}
		json := e.get(gltfdoc.Materials, i)
		if gltfdoc.ParseObject(json.Get("extensions")).Get(gltfdoc.SpecularGlossiness) != "" && !sameSurface(was, now) {
			// Viewers would prefer the extension to the edit.
			json.Set("extensions."+gltfdoc.SpecularGlossiness, "")
			json.Set(gltfdoc.MetallicRoughness, "")
			was.BaseColor, was.Metallic, was.Roughness, was.BaseColorMap, was.MetallicRoughnessMap = mesh.Vec4{1, 1, 1, 1}, 1, 1, nil, nil
		}
		e.writeFactors(&json, &was, &now)
		wasMaps := was.Maps()
		for k, field := range now.Maps() {
			e.writeTexture(&json, gltfdoc.MapPaths[k], *wasMaps[k], *field)
		}
		e.put(gltfdoc.Materials, i, json.String())
	}
}

func sameMaterial(a, b mesh.Material) bool {
	bMaps := b.Maps()
	for i, field := range a.Maps() {
		if !sameTexture(*field, *bMaps[i]) {
			return false
		}
		*field, *bMaps[i] = nil, nil
	}
	return a == b
}

func sameSurface(a, b mesh.Material) bool {
	return a.BaseColor == b.BaseColor && a.Metallic == b.Metallic && a.Roughness == b.Roughness && sameTexture(a.BaseColorMap, b.BaseColorMap)
}

func sameTexture(a, b *mesh.Texture) bool {
	if a == nil || b == nil {
		return a == b
	}
	return keyOf(a) == keyOf(b) && a.UVSet == b.UVSet && equalPointers(a.Transform, b.Transform)
}

func (e *editor) writeFactors(json *object, was, now *mesh.Material) {
	const pbr = gltfdoc.MetallicRoughness + "."
	setIf(json, was.Name != now.Name, "name", nameText(now.Name))
	setIf(json, was.BaseColor != now.BaseColor, pbr+"baseColorFactor", floatsText(mended(now.BaseColor[:], unitRange)))
	setIf(json, was.Metallic != now.Metallic, pbr+"metallicFactor", floatText(unitRange(now.Metallic)))
	setIf(json, was.Roughness != now.Roughness, pbr+"roughnessFactor", floatText(unitRange(now.Roughness)))
	setIf(json, was.DoubleSided != now.DoubleSided, "doubleSided", strconv.FormatBool(now.DoubleSided))
	if was.AlphaMode != now.AlphaMode || was.AlphaCutoff != now.AlphaCutoff {
		json.Set("alphaMode", gltfdoc.Quote(gltfdoc.AlphaModes[now.AlphaMode]))
		json.Set("alphaCutoff", "")
		setIf(json, now.AlphaMode == mesh.Mask, "alphaCutoff", floatText(max(now.AlphaCutoff, 0)))
	}
	if was.Emissive == now.Emissive {
		return
	}
	strength := max(finite(slices.Max(now.Emissive[:])), 1)
	factor := now.Emissive.Mul(1 / strength)
	json.Set("emissiveFactor", floatsText(mended(factor[:], unitRange)))
	json.Set("extensions."+gltfdoc.EmissiveStrength, "")
	if strength > 1 {
		json.Set("extensions."+gltfdoc.EmissiveStrength+".emissiveStrength", floatText(strength))
		e.declare("extensionsUsed", gltfdoc.EmissiveStrength)
	}
}

// textureKey is what an element of "textures" holds.
type textureKey struct {
	image int
	wraps [2]mesh.Wrap
}

func keyOf(t *mesh.Texture) textureKey {
	return textureKey{t.Image, [2]mesh.Wrap{t.WrapS, t.WrapT}}
}

func (e *editor) writeTexture(json *object, path string, was, now *mesh.Texture) {
	switch {
	case sameTexture(was, now):
		return
	case now == nil || e.images[now.Image] == mesh.None:
		json.Set(path, "")
		return
	case was == nil || keyOf(was) != keyOf(now):
		json.Set(path+".index", strconv.Itoa(e.texture(keyOf(now))))
	}
	json.Set(path+".texCoord", unlessZero(now.UVSet))
	json.Set(path+".extensions."+gltfdoc.TextureTransform, "")
	if now.Transform != nil {
		json.Set(path+".extensions."+gltfdoc.TextureTransform, transformText(now.Transform))
		e.declare("extensionsUsed", gltfdoc.TextureTransform)
	}
}

func (e *editor) texture(key textureKey) int {
	return e.addOnce(gltfdoc.Textures, key, func() string {
		var json object
		json.Set("source", strconv.Itoa(e.images[key.image]))
		if key.wraps != [2]mesh.Wrap{mesh.Repeat, mesh.Repeat} {
			json.Set("sampler", strconv.Itoa(e.addOnce(gltfdoc.Samplers, key.wraps, func() string {
				return fmt.Sprintf(`{"wrapS":%d,"wrapT":%d}`, gltfdoc.Wraps[key.wraps[0]], gltfdoc.Wraps[key.wraps[1]])
			})))
		}
		return json.String()
	})
}

// transformText splits a map of texture coordinates into glTF's parts, which cannot shear.
func transformText(m *mesh.Mat3) string {
	angle := math.Atan2(float64(-m[1]), float64(m[0]))
	sin, cos := float32(math.Sin(angle)), float32(math.Cos(angle))
	scale := []float32{m[0]*cos - m[1]*sin, m[3]*sin + m[4]*cos}
	return fmt.Sprintf(`{"offset":%s,"rotation":%s,"scale":%s}`, floatsText(m[6:8]), floatText(float32(angle)), floatsText(scale))
}
