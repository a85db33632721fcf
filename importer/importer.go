// Package importer reads a model from a file of any supported format, which it tells by content.
//
// Programs call [Load], [LoadBytes] or [LoadReader]. The packages below this one each read one format for them.
package importer

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// Options holds the settings of every input format. The zero value gives the defaults.
type Options struct {
	// Root, if not empty, is a folder whose files a model may refer to, besides those in its own.
	Root string

	// Warn, if not nil, receives a line for each fault that does not stop the model from loading.
	Warn func(string)

	// Betas and Expressions say how many shape and expression directions of a body model to keep.
	// Zero keeps up to 16 and 10, and a negative number keeps none.
	Betas, Expressions int
}

// Load reads and validates the model at path. An error is one line, and starts with the path.
func Load(path string, opts Options) (*mesh.Model, error) {
	f, err := source.Open(path, opts.Root, opts.Warn)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return load(f, opts)
}

// LoadBytes is [Load] for a file in memory, which name stands for in errors. The model takes over
// data and may share its memory. It can refer to other files only if opts.Root is set, and then
// finds them as if it lay in that folder.
func LoadBytes(name string, data []byte, opts Options) (*mesh.Model, error) {
	if err := source.CheckFileSize(int64(len(data))); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return load(source.FromBytes(name, data, opts.Root, opts.Warn), opts)
}

// LoadReader is [LoadBytes] for all that r holds.
func LoadReader(name string, r io.Reader, opts Options) (*mesh.Model, error) {
	data, err := io.ReadAll(io.LimitReader(r, source.MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return LoadBytes(name, data, opts)
}

func load(f *source.File, opts Options) (*mesh.Model, error) {
	m, err := read(f, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	if m.Name == "" {
		m.Name = strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path))
	}
	m.Files = f.Files()
	return m, nil
}
