package texture

import (
	"bytes"
	"image/png"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/mesh"
)

// File is a side file, such as an image.
type File struct {
	Name string
	Data []byte
}

// Write writes the file beside an export.
func (f File) Write(out exporter.Output) error {
	w, err := out.Create(f.Name)
	if err != nil {
		return err
	}
	_, err = w.Write(f.Data)
	return err
}

// Set is the images that an export uses, as PNG and JPEG files. The zero Set has none.
type Set struct {
	Files    []File   // in the order of the model's images
	Warnings []string // about the images that are left out

	files map[int]File // by image
}

// NewSet gathers the images of some textures, any of which may be nil.
func NewSet(m *mesh.Model, textures []*mesh.Texture, names *exporter.SideNames) Set {
	images, warnings := load(m, textures, portable)
	s := Set{Warnings: warnings, files: map[int]File{}}
	for i, image := range images {
		if image.data != nil {
			s.files[i] = File{names.New(label(m, i), image.extension), image.data}
			s.Files = append(s.Files, s.files[i])
		}
	}
	return s
}

// Name returns the name of a texture's file. That is empty if the texture is nil or its image is left out.
func (s *Set) Name(t *mesh.Texture) string {
	if t == nil {
		return ""
	}
	return s.files[t.Image].Name
}

// Data returns the bytes of an image's file, or nil if it is left out.
func (s *Set) Data(image int) []byte { return s.files[image].Data }

// Size returns the bytes of all the files.
func (s *Set) Size() (size int64) {
	for _, file := range s.Files {
		size += int64(len(file.Data))
	}
	return size
}

// Write writes the images as side files, and warns of those that are left out.
func (s *Set) Write(out exporter.Output) error {
	for _, file := range s.Files {
		if err := file.Write(out); err != nil {
			return err
		}
	}
	s.Warn(out)
	return nil
}

// Warn warns of the images that are left out.
func (s *Set) Warn(out exporter.Output) {
	for _, warning := range s.Warnings {
		out.Warn(warning)
	}
}

type encoded struct {
	data      []byte
	extension string
}

// portable returns an image's own bytes if it is a PNG or a JPEG, and otherwise makes a PNG of it.
func portable(data []byte) (encoded, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		return encoded{data, ".png"}, nil
	case bytes.HasPrefix(data, []byte("\xff\xd8")):
		return encoded{data, ".jpg"}, nil
	}
	pixels, err := decode(data)
	if err != nil {
		return encoded{}, err
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, pixels); err != nil {
		return encoded{}, err
	}
	return encoded{file.Bytes(), ".png"}, nil
}
