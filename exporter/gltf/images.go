package gltf

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/texture"
	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// imageTypes lists the encodings that glTF and its extensions know, by a signature at an offset.
var imageTypes = []struct {
	offset                         int
	signature, mimeType, extension string
}{
	{0, "\x89PNG", "image/png", ".png"},
	{0, "\xff\xd8", "image/jpeg", ".jpg"},
	{8, "WEBP", "image/webp", ".webp"},
	{1, "KTX 20", "image/ktx2", ".ktx2"},
	{4, "ftypavi", "image/avif", ".avif"},
	{0, "DDS ", "image/vnd-ms.dds", ".dds"},
	{0, "GIF8", "image/gif", ".gif"},
	{0, "BM", "image/bmp", ".bmp"},
}

func imageType(data []byte) (mimeType, extension string) {
	for _, t := range imageTypes {
		if bytes.HasPrefix(data[min(t.offset, len(data)):], []byte(t.signature)) {
			return t.mimeType, t.extension
		}
	}
	return "application/octet-stream", ".bin"
}

// addImages appends the images that the source lacks, if a material uses them. Each becomes a PNG
// or a JPEG, which every viewer reads.
func (e *editor) addImages() {
	var textures []*mesh.Texture
	for i := range e.model.Materials {
		for _, field := range e.model.Materials[i].Maps() {
			if t := *field; t != nil && t.Image >= len(e.was.Images) {
				textures = append(textures, t)
			}
		}
	}
	set := texture.NewSet(e.model, textures, exporter.NewSideNames(""))
	e.warnings = append(e.warnings, set.Warnings...)

	e.images = slices.Repeat([]int{mesh.None}, len(e.model.Images))
	for i := range e.images {
		if i < len(e.was.Images) {
			e.images[i] = i
		} else if data := set.Data(i); data != nil {
			e.images[i] = e.addImage(i, data)
		}
	}
}

func (e *editor) addImage(i int, data []byte) int {
	var json object
	json.Set("name", nameText(e.model.Images[i].Name))
	e.storeImage(&json, e.imageLabel(i), data)
	return e.add(gltfdoc.Images, json.String())
}

// keepImages writes the source's images, with a single pixel for each orphan.
func (e *editor) keepImages() {
	images, pixel := e.orphanImages(), sync.OnceValue(onePixel)
	for i := range e.was.Images {
		if !images.orphaned(i) {
			e.keepImage(i)
			continue
		}
		var json object
		e.storeImage(&json, "unused", pixel())
		e.put(gltfdoc.Images, i, json.String())
	}
}

// keepImage writes one of the source's images byte for byte. One that cannot be read keeps its URI.
func (e *editor) keepImage(i int) {
	was, now := &e.was.Images[i], &e.model.Images[i]
	json := e.get(gltfdoc.Images, i)
	setIf(&json, was.Name != now.Name, "name", nameText(now.Name))
	setIf(&json, was.MIMEType != now.MIMEType, "mimeType", nameText(now.MIMEType))
	data, err := readImage(now)
	view := e.doc.ImageViews[i]
	switch {
	case err != nil:
		e.warn("image %d is not included: %v", i, err)
		if now.URI != "" && now.URI != was.URI {
			json.Set("uri", uriText(now.URI))
			json.Set("bufferView", "")
		}
	case view == mesh.None || !bytes.Equal(data, e.doc.Bytes(view)):
		e.storeImage(&json, e.imageLabel(i), data)
	}
	e.put(gltfdoc.Images, i, json.String())
}

func readImage(image *mesh.Image) ([]byte, error) {
	if image.Read == nil {
		return nil, errors.New("it has no data")
	}
	data, err := image.Read()
	if err == nil && len(data) == 0 {
		return nil, errors.New("it is empty")
	}
	return data, err
}

func (e *editor) storeImage(json *object, label string, data []byte) {
	mimeType, extension := imageType(data)
	known := strings.HasPrefix(mimeType, "image/")
	if stated := json.Get("mimeType") != ""; stated && known || !stated && e.packaging != sideFiles {
		json.Set("mimeType", gltfdoc.Quote(mimeType))
	}
	key := imageKey{&data[0], len(data)}
	place, stored := e.storedImages[key]
	switch {
	case stored:
	case e.packaging == sideFiles:
		file := sideFile{name: e.names.New(strings.TrimSuffix(label, extension), extension)}
		file.add(data)
		e.side, place = append(e.side, file), member{Key: "uri", Text: uriText(file.name)}
	default:
		place = member{Key: "bufferView", Text: e.addView(data, noTarget)}
	}
	e.storedImages[key] = place
	json.Set("uri", "")
	json.Set("bufferView", "")
	json.Set(place.Key, place.Text)
}

// imageKey is the same for images that come from one file.
type imageKey struct {
	first  *byte
	length int
}

// imageLabel returns what an image's side file is named after.
func (e *editor) imageLabel(i int) string {
	image := &e.model.Images[i]
	stem := strings.TrimSuffix(image.URI[strings.LastIndexAny(image.URI, `/\`)+1:], path.Ext(image.URI))
	return cmp.Or(stem, image.Name, "image"+strconv.Itoa(i))
}
