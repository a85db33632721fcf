package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meshexport/meshexport"
	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/importer"
	"github.com/meshexport/meshexport/internal/inputs"
	"github.com/meshexport/meshexport/internal/output"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
)

// inFile names the file that an error, which may be nil, is about.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := err.(*fs.PathError); ok && pathErr.Path == path { //nolint:errorlint // only a bare one is ours to reword
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (a *app) loadModel(path string) (*mesh.Model, error) {
	opts := a.settings.load
	opts.Warn = a.warner(path)
	return meshexport.Load(path, opts)
}

// isModule tells PTX, which starts with a comment, from a model, which never does.
func isModule(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".ptx") || string(inputs.Head(path, 2)) == "//"
}

// readModule returns the text of a module and its manifest.
func readModule(path string) ([]byte, *manifest.Manifest, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, inFile(path, err)
	}
	m, err := manifest.Parse(text)
	if err != nil && slices.Contains(importer.Extensions(), strings.ToLower(filepath.Ext(path))) {
		err = errors.New("it is a model, not a module; export it as ptx first")
	}
	return text, m, inFile(path, err)
}

// compile returns the text that exporting a model as ptx would write.
func (a *app) compile(ctx context.Context, m *mesh.Model) ([]byte, error) {
	format, err := a.formats.Lookup("ptx")
	if err != nil {
		return nil, err
	}
	if err := format.Validate(m, a.settings.export); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	_, err = output.Stream(ctx, &text, m.Name+".ptx", func(out *output.Sink) error {
		return format.Export(ctx, out, m, a.settings.export)
	})
	return text.Bytes(), err
}

// withModule loads the text of the module at path on the chosen device, and calls use.
func (a *app) withModule(path string, text []byte, use func(*device.Device, *device.Module) error) error {
	if a.settings.device == "cpu" {
		return usagef(`device is "cpu", which only bench takes; it must be auto, gpu or emulator`)
	}
	d, err := device.Open(device.Kind(a.settings.device))
	if err != nil {
		return err
	}
	defer d.Close()
	module, err := d.Load(text)
	if err == nil {
		err = use(d, module)
	}
	return inFile(path, err)
}
