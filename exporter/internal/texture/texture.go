// Package texture turns a model's images into files that other programs read, or into pixels.
package texture

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/mesh"
)

// load reads and converts, on all cores, each image that the textures use. Some of them may be nil.
// The result is by image, and is zero for one that is not used, or is left out with a warning.
func load[T any](m *mesh.Model, textures []*mesh.Texture, convert func([]byte) (T, error)) (images []T, warnings []string) {
	used := make([]bool, len(m.Images))
	for _, t := range textures {
		if t != nil {
			used[t.Image] = true
		}
	}
	images, errs := make([]T, len(used)), make([]error, len(used))
	parallel.For(len(used), func(i int) {
		if used[i] {
			images[i], errs[i] = loadOne(m.Images[i], convert)
		}
	})
	for i, err := range errs {
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("texture %q is left out: %v", label(m, i), err))
		}
	}
	return images, warnings
}

func loadOne[T any](image mesh.Image, convert func([]byte) (T, error)) (none T, err error) {
	if image.Read == nil {
		return none, errors.New("it has no data")
	}
	data, err := image.Read()
	if err != nil {
		return none, err
	}
	return convert(data)
}

// label is what a user would call an image.
func label(m *mesh.Model, index int) string {
	name := m.Images[index].Name
	if uri := m.Images[index].URI; uri != "" {
		name = path.Base(uri)
	}
	switch ext := path.Ext(name); strings.ToLower(ext) {
	case ".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff":
		name = strings.TrimSuffix(name, ext)
	}
	if name == "" {
		return "image" + strconv.Itoa(index)
	}
	return name
}
