package gltf

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// readAppearance refuses nothing: a fault in a material or an image costs only that detail.
func (r *reader) readAppearance() {
	r.model.Images = looseList(r, gltfdoc.Images, r.image)
	samplers := looseList(r, gltfdoc.Samplers, wraps)
	textures := looseList(r, gltfdoc.Textures, func(json members) mesh.Texture { return r.texture(json, samplers) })
	r.model.Materials = looseList(r, gltfdoc.Materials, func(json members) mesh.Material { return r.material(json, textures) })
}

// members is an object that is read leniently: what is absent, or of the wrong type, has a default.
type members gltfdoc.Object

func membersOf(text string) members { return members(gltfdoc.ParseObject(text)) }

func (m members) text(key string) string        { return gltfdoc.Object(m).Get(key) }
func (m members) value(key string) gjson.Result { return gjson.Parse(m.text(key)) }
func (m members) object(key string) members     { return membersOf(m.text(key)) }

func looseList[T any](r *reader, list gltfdoc.List, read func(members) T) []T {
	return gltfdoc.Decode(&r.Decoder, list, func(_ *decoder, i int) T { return read(membersOf(r.Lists[list][i])) })
}

// optional reads the text of a reference that the model can do without.
func (r *reader) optional(text string, list gltfdoc.List) int {
	i, ok := r.Lookup(text, list)
	if ok {
		return i
	}
	if v := gjson.Parse(text); v.Type != gjson.Null && v.Num != -1 {
		r.warn("the index %.20q is not one of the file's %d %s, and is ignored", v.String(), len(r.Lists[list]), list)
	}
	return mesh.None
}

func (r *reader) image(json members) mesh.Image {
	image := mesh.Image{Name: label(json.text("name")), MIMEType: json.value("mimeType").Str}
	image.Read = func() ([]byte, error) { return nil, errors.New("it has neither a uri nor a buffer view") }
	if view := r.optional(json.text("bufferView"), gltfdoc.BufferViews); view != mesh.None {
		data := r.data.View(view)
		image.Read = func() ([]byte, error) { return data, nil }
	}
	uri := gltfdoc.Unquote(json.text("uri"))
	if embedded, ok := gltfdoc.ParseDataURI(uri); ok {
		image.Read = embedded.Bytes
		if image.MIMEType == "" && strings.HasPrefix(embedded.MediaType, "image/") {
			image.MIMEType = embedded.MediaType
		}
	} else if uri != "" {
		image.URI = gltfdoc.FileName(uri)
		image.Read = r.file.Refer(image.URI)
	}
	return image
}

// wraps returns a texture with no more than a sampler's wrap modes.
func wraps(sampler members) mesh.Texture {
	wrap := func(key string) mesh.Wrap {
		return mesh.Wrap(max(slices.Index(gltfdoc.Wraps, int(sampler.value(key).Num)), 0))
	}
	return mesh.Texture{WrapS: wrap("wrapS"), WrapT: wrap("wrapT")}
}

func (r *reader) texture(json members, samplers []mesh.Texture) (t mesh.Texture) {
	if i := r.optional(json.text("sampler"), gltfdoc.Samplers); i != mesh.None {
		t = samplers[i]
	}
	image := json.text("source")
	if image == "" {
		image = json.value("extensions").Get("*.source").Raw // WebP, KTX2 and the like
	}
	t.Image = r.optional(image, gltfdoc.Images)
	return t
}

func (r *reader) material(json members, textures []mesh.Texture) mesh.Material {
	m := mesh.NewMaterial(label(json.text("name")))
	pbr, extensions := json.object(gltfdoc.MetallicRoughness), json.object("extensions")
	for i, field := range m.Maps() {
		holder := json
		key, isPBR := strings.CutPrefix(gltfdoc.MapPaths[i], gltfdoc.MetallicRoughness+".")
		if isPBR {
			holder = pbr
		}
		*field = r.textureUse(holder.object(key), textures)
	}
	fill(m.BaseColor[:], pbr.text("baseColorFactor"))
	m.Metallic = number(pbr.text("metallicFactor"), m.Metallic)
	m.Roughness = number(pbr.text("roughnessFactor"), m.Roughness)
	if text := extensions.text(gltfdoc.SpecularGlossiness); strings.HasPrefix(text, "{") && m.BaseColorMap == nil {
		glossy := membersOf(text)
		fill(m.BaseColor[:], glossy.text("diffuseFactor"))
		m.BaseColorMap = r.textureUse(glossy.object("diffuseTexture"), textures)
		m.Metallic, m.Roughness = 0, 1-number(glossy.text("glossinessFactor"), 1)
	}
	fill(m.Emissive[:], json.text("emissiveFactor"))
	m.Emissive = m.Emissive.Mul(number(extensions.object(gltfdoc.EmissiveStrength).text("emissiveStrength"), 1))
	m.AlphaMode = mesh.AlphaMode(max(slices.Index(gltfdoc.AlphaModes, json.value("alphaMode").Str), 0))
	m.AlphaCutoff = number(json.text("alphaCutoff"), m.AlphaCutoff)
	m.DoubleSided = json.value("doubleSided").Bool()
	return m
}

func (r *reader) textureUse(json members, textures []mesh.Texture) *mesh.Texture {
	i := r.optional(json.text("index"), gltfdoc.Textures)
	if i == mesh.None || textures[i].Image == mesh.None {
		return nil
	}
	t := textures[i]
	transform := json.object("extensions").object(gltfdoc.TextureTransform)
	t.UVSet = int(max(number(transform.text("texCoord"), number(json.text("texCoord"), 0)), 0))
	offset, scale := mesh.Vec2{}, mesh.Vec2{1, 1}
	fill(offset[:], transform.text("offset"))
	fill(scale[:], transform.text("scale"))
	if angle := number(transform.text("rotation"), 0); angle != 0 || offset != (mesh.Vec2{}) || scale != (mesh.Vec2{1, 1}) {
		sin, cos := float32(math.Sin(float64(angle))), float32(math.Cos(float64(angle)))
		t.Transform = &mesh.Mat3{cos * scale[0], -sin * scale[0], 0, sin * scale[1], cos * scale[1], 0, offset[0], offset[1], 1}
	}
	return &t
}

// number returns the value of JSON, if it is a number that a material could mean.
func number(text string, fallback float32) float32 {
	if v := gjson.Parse(text); v.Type == gjson.Number && math.Abs(v.Num) <= 1e9 {
		return float32(v.Num)
	}
	return fallback
}

// fill replaces the elements of dst that an array has numbers for.
func fill(dst []float32, array string) {
	for i, element := range gltfdoc.ParseArray(array) {
		if i < len(dst) {
			dst[i] = number(element, dst[i])
		}
	}
}
