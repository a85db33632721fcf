package shape

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// HasExtension reports whether a file's name ends with an extension, in any case.
func HasExtension(f *source.File, extension string) bool {
	return strings.EqualFold(filepath.Ext(f.Path), extension)
}

// AddNode adds a node and returns its index. With no name, it takes the file's.
func AddNode(m *mesh.Model, f *source.File, name string, parent int) int {
	if name == "" {
		name = strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path))
	}
	m.Nodes = append(m.Nodes, mesh.NewNode(validText(name), parent))
	return len(m.Nodes) - 1
}

// validText makes a name in some older encoding fit for a model, whose text is UTF-8.
func validText(name string) string { return strings.ToValidUTF8(name, "\ufffd") }

// AddPrimitive adds a primitive to a node's mesh, which it makes if need be.
func AddPrimitive(m *mesh.Model, node int, p mesh.Primitive) {
	n := &m.Nodes[node]
	if n.Mesh == mesh.None {
		n.Mesh, m.Meshes = len(m.Meshes), append(m.Meshes, mesh.Mesh{Name: n.Name})
	}
	m.Meshes[n.Mesh].Primitives = append(m.Meshes[n.Mesh].Primitives, p)
}

// Material returns a white material that is not metal, as these formats assume.
func Material(name string) mesh.Material {
	m := mesh.NewMaterial(validText(name))
	m.Metallic = 0
	return m
}

// Locate returns the path, from the model, of a file that is named in another, which lies in folder.
func Locate(folder, name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); isAbsolute(name) || strings.Contains(name, "://") {
		return name
	}
	return path.Join(folder, name)
}

func isAbsolute(name string) bool { return path.IsAbs(name) || strings.Index(name, ":/") == 1 }

// Refer is [source.File.Refer] for a result of Locate, and also returns a relative name. An
// absolute path is often from its author's machine. If it cannot be read, the file is looked for
// in folder, under the path's last two elements and then its last.
func Refer(f *source.File, folder, located string) (relative string, read func() ([]byte, error)) {
	if !isAbsolute(located) {
		return located, f.Refer(located)
	}
	parent, base := path.Split(located)
	relative = path.Join(folder, base)
	readers := []func() ([]byte, error){f.Refer(located), f.Refer(path.Join(folder, path.Base(parent), base)), f.Refer(relative)}
	return relative, func() (data []byte, err error) {
		for _, read := range readers {
			if data, err = read(); err == nil {
				break
			}
		}
		return data, err
	}
}

// Image returns the image at a result of Locate, to be read when it is needed.
func Image(f *source.File, folder, located string) mesh.Image {
	uri, read := Refer(f, folder, located)
	uri = validText(uri)
	return mesh.Image{Name: strings.TrimSuffix(path.Base(uri), path.Ext(uri)), URI: uri, Read: read}
}
