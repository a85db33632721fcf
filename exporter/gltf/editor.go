package gltf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/internal/version"
	"github.com/meshexport/meshexport/mesh"
)

type (
	object = gltfdoc.Object
	member = gltfdoc.Member
)

// editor brings a copy of a document's JSON in line with a model.
type editor struct {
	plan
	packaging packaging
	names     *exporter.SideNames

	model *mesh.Model
	doc   *gltfdoc.Document
	was   *gltfdoc.Snapshot
	now   gltfdoc.Outline

	root object

	// edited holds each top-level array that differs from the document's.
	edited map[gltfdoc.List][]string

	storage

	// written holds the index of each sampler and texture that has been appended.
	written map[any]int

	accessors map[accessorKey]string // the index of each that has been appended

	storedImages map[imageKey]member

	images   []int        // each of the model's in the file, or mesh.None
	animated map[int]bool // the nodes that appended channels move
}

func newPlan(m *mesh.Model, p packaging, name string) (*plan, error) {
	e := &editor{
		packaging: p, names: exporter.NewSideNames(name), model: m,
		edited: map[gltfdoc.List][]string{}, written: map[any]int{}, animated: map[int]bool{},
		storedImages: map[imageKey]member{}, accessors: map[accessorKey]string{},
	}
	e.chooseDocument()
	e.was, e.now, e.root = e.doc.Imported, e.doc.Outline(m), slices.Clone(e.doc.Root)
	e.sourceBuffers, e.sourceViews = e.doc.Buffers, e.doc.Views
	e.addImages()
	e.writeMaterials()
	e.writeMeshes()
	e.writeSkins()
	e.writeClips()
	e.writeNodes()
	e.writeScenes()
	e.keepImages()
	e.refreshBounds()
	if err := e.trimBuffers(); err != nil {
		return nil, err
	}
	e.placeViews()
	chunk := e.writeBuffers()
	var text content
	text.addText(e.finishRoot().Pieces()...)
	if p != binaryFile {
		text.addText("\n")
		e.main = text
		return &e.plan, nil
	}
	var err error
	e.main, err = packGLB(text, chunk)
	return &e.plan, err
}

// chooseDocument takes the model's source if that still describes it, and otherwise an empty one.
func (e *editor) chooseDocument() {
	e.doc = &gltfdoc.Document{Imported: &gltfdoc.Snapshot{}}
	source, ok := e.model.Source.(*gltfdoc.Document)
	if !ok {
		return
	}
	if err := checkNothingRemoved(e.model, source.Imported); err != nil {
		e.warn("%v", err)
		e.doc.Root.Set("asset", source.Root.Get("asset")) // for its copyright
		return
	}
	e.doc = source
	for _, extension := range gltfdoc.ParseObject(source.Root.Get("extensions")) {
		if refersToFile(extension.Text) {
			e.warn("the extension %.80q refers to files of its own, which are not copied", extension.Key)
		}
	}
}

// refersToFile reports whether JSON has a member "uri" that is not a data URI.
func refersToFile(text string) bool {
	for _, after := range strings.Split(text, `"uri"`)[1:] {
		if value, isKey := strings.CutPrefix(strings.TrimSpace(after), ":"); isKey && !strings.HasPrefix(strings.TrimSpace(value), `"data:`) {
			return true
		}
	}
	return false
}

// checkNothingRemoved fails if the indices in the source's extras and extensions can no longer be trusted.
func checkNothingRemoved(m *mesh.Model, was *gltfdoc.Snapshot) error {
	for _, list := range []struct {
		name     string
		now, was int
	}{
		{"nodes", len(m.Nodes), len(was.Nodes)},
		{"meshes", len(m.Meshes), len(was.Meshes)},
		{"skins", len(m.Skins), len(was.Skins)},
		{"materials", len(m.Materials), len(was.Materials)},
		{"images", len(m.Images), len(was.Images)},
	} {
		if list.now < list.was {
			return fmt.Errorf("the model has fewer %s than its source, so the source's extensions, extras, cameras and other scenes cannot be kept", list.name)
		}
	}
	return nil
}

func (e *editor) warn(format string, args ...any) {
	e.warnings = append(e.warnings, fmt.Sprintf(format, args...))
}

// list returns the text of each element of a top-level array.
func (e *editor) list(name gltfdoc.List) []string {
	if list, ok := e.edited[name]; ok {
		return list
	}
	return e.doc.Lists[name]
}

// get returns an element of a top-level array, which is empty if it is past the end.
func (e *editor) get(name gltfdoc.List, i int) object {
	if list := e.list(name); i < len(list) {
		return gltfdoc.ParseObject(list[i])
	}
	return nil
}

// put replaces an element of a top-level array, or appends the next one.
func (e *editor) put(name gltfdoc.List, i int, text string) {
	list, ok := e.edited[name]
	if !ok {
		list = slices.Clone(e.doc.Lists[name])
	}
	if i == len(list) {
		list = append(list, "")
	}
	list[i], e.edited[name] = text, list
}

// add appends to a top-level array, and returns the index.
func (e *editor) add(name gltfdoc.List, text string) int {
	i := len(e.list(name))
	e.put(name, i, text)
	return i
}

// addOnce is add for an element that is made only the first time that its key is seen.
func (e *editor) addOnce(name gltfdoc.List, key any, text func() string) int {
	i, ok := e.written[key]
	if !ok {
		i = e.add(name, text())
		e.written[key] = i
	}
	return i
}

// declare lists an extension in "extensionsUsed" or "extensionsRequired".
func (e *editor) declare(list, extension string) {
	names, name := gltfdoc.ParseArray(e.root.Get(list)), gltfdoc.Quote(extension)
	if !slices.Contains(names, name) {
		e.root.Set(list, gltfdoc.Array(append(names, name)))
	}
}

// finishRoot puts the generator's name first, where a later run looks to see whose file this is.
func (e *editor) finishRoot() object {
	for _, name := range slices.Sorted(maps.Keys(e.edited)) {
		e.root.Set(name.String(), gltfdoc.Array(e.edited[name]))
	}
	asset := gltfdoc.ParseObject(e.root.Get("asset"))
	asset.Set("generator", "")
	asset = slices.Insert(asset, 0, member{Key: "generator", Text: gltfdoc.Quote("meshexport " + version.String())})
	asset.Set("version", `"2.0"`)
	e.root.Set("asset", "")
	return slices.Insert(e.root, 0, member{Key: "asset", Text: asset.String()})
}

// at returns an element of a slice, or fallback if it is past the end.
func at[T any](s []T, i int, fallback T) T {
	if i < len(s) {
		return s[i]
	}
	return fallback
}
