package gltf

import (
	"bytes"
	"image"
	"image/png"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// usage says which elements of a list the source refers to, and which the output does.
type usage struct{ was, now map[int]bool }

func newUsage() usage { return usage{map[int]bool{}, map[int]bool{}} }

// orphaned reports whether an element has lost its last use. It then keeps its index, but not its
// data. One that the source never used is left alone, since it may be an unknown extension's.
func (u usage) orphaned(i int) bool { return u.was[i] && !u.now[i] }

// references holds, for each list that refers to a kind of element, the gjson paths to the indices.
type references map[gltfdoc.List][]string

func accessorReferences() references {
	return references{
		gltfdoc.Meshes:     {"primitives.#.attributes", "primitives.#.indices", "primitives.#.targets"},
		gltfdoc.Skins:      {"inverseBindMatrices"},
		gltfdoc.Animations: {"samplers.#.input", "samplers.#.output"},
		gltfdoc.Nodes:      {"extensions." + gltfdoc.Instancing + ".attributes"},
	}
}

// viewReferences leaves out those of accessors.
func viewReferences() references {
	return references{gltfdoc.Meshes: {"primitives.#.extensions." + gltfdoc.Draco + ".bufferView"}, gltfdoc.Images: {"bufferView"}}
}

func materialReferences() references {
	return references{gltfdoc.Meshes: {"primitives.#.material", "primitives.#.extensions.KHR_materials_variants.mappings.#.material"}}
}

// changed reports whether any of the lists differs from the source's.
func (e *editor) changed(refs references) bool {
	for name := range refs {
		if e.listChanged(name) {
			return true
		}
	}
	return false
}

func (e *editor) listChanged(name gltfdoc.List) bool {
	return len(e.doc.Lists[name]) > 0 && !slices.Equal(e.doc.Lists[name], e.list(name))
}

// mayOrphanViews reports whether a mesh has changed, or an image that was in a view. Other images
// do not count, since most exports move them.
func (e *editor) mayOrphanViews() bool {
	for i, view := range e.doc.ImageViews {
		if view != mesh.None && e.list(gltfdoc.Images)[i] != e.doc.Lists[gltfdoc.Images][i] {
			return true
		}
	}
	return e.listChanged(gltfdoc.Meshes)
}

func (e *editor) usageOf(refs references) usage {
	u := newUsage()
	for name, paths := range refs {
		for _, path := range paths {
			for _, text := range e.doc.Lists[name] {
				mark(u.was, gltfdoc.Numbers(gjson.Get(text, path).Raw, ""))
			}
			for _, text := range e.list(name) {
				mark(u.now, gltfdoc.Numbers(gjson.Get(text, path).Raw, ""))
			}
		}
	}
	return u
}

// usageThrough follows the members with a key, at any depth in each element of a list. An orphan's
// references have ended.
func (e *editor) usageThrough(name gltfdoc.List, holders usage, key string) usage {
	u := newUsage()
	for i, text := range e.list(name) {
		if holders.orphaned(i) {
			mark(u.was, gltfdoc.Numbers(text, key))
		} else {
			mark(u.now, gltfdoc.Numbers(text, key))
		}
	}
	return u
}

func mark(set map[int]bool, indices []int) {
	for _, i := range indices {
		set[i] = true
	}
}

// orphanImages finds the images that only orphaned materials use. Their textures are cut down to a
// plain source, since an extension may forbid the PNG that takes such an image's place.
func (e *editor) orphanImages() usage {
	const texturesOfMaterial, imagesOfTexture = "index", "source"
	if !e.changed(materialReferences()) {
		return usage{}
	}
	textures := e.usageThrough(gltfdoc.Materials, e.usageOf(materialReferences()), texturesOfMaterial)
	images := e.usageThrough(gltfdoc.Textures, textures, imagesOfTexture)
	for i, text := range e.list(gltfdoc.Textures) {
		for _, source := range gltfdoc.Numbers(text, imagesOfTexture) {
			if images.orphaned(source) {
				e.put(gltfdoc.Textures, i, `{"source":`+indexText(source)+`}`)
			}
		}
	}
	return images
}

func onePixel() []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 1, 1))) // a Buffer takes every write
	return data.Bytes()
}

// orphanAccessors leaves each orphaned accessor as a single zero.
func (e *editor) orphanAccessors() usage {
	if !e.changed(accessorReferences()) {
		return usage{}
	}
	accessors := e.usageOf(accessorReferences())
	for i := range e.doc.Accessors {
		if accessors.orphaned(i) {
			json := gltfdoc.ParseObject(`{"componentType":5126,"count":1,"type":"SCALAR"}`)
			json.Set("extras", e.get(gltfdoc.Accessors, i).Get("extras"))
			e.put(gltfdoc.Accessors, i, json.String())
		}
	}
	return accessors
}
