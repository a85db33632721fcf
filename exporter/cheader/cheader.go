// Package cheader writes a module as one C header, with functions that load and launch it on the
// CUDA driver API. The header compiles as C99 or C++, and several can share a program.
package cheader

import (
	_ "embed"
	"errors"
	"io"
	"sync"
	"text/template"

	"github.com/meshexport/meshexport/exporter/cudaptx"
	"github.com/meshexport/meshexport/manifest"
)

//go:embed header.h.tmpl
var headerText string

var headerTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": quote}).Parse(headerText))
})

// Write writes a module as a header. Its C names all start with name, made into an identifier.
func Write(w io.Writer, name string, module *cudaptx.Module) error {
	if module.Manifest == nil {
		return errors.New("a header needs a module with a manifest, which says how to launch its kernels")
	}
	return write(w, name, module.Manifest, module.Render)
}

func write(w io.Writer, name string, m *manifest.Manifest, render func(io.Writer) error) error {
	h, err := describe(name, m)
	if err != nil {
		return err
	}
	if err := headerTemplate().ExecuteTemplate(w, "head", h); err != nil {
		return err
	}
	if err := render(&pieceWriter{out: w}); err != nil {
		return err
	}
	return headerTemplate().ExecuteTemplate(w, "tail", h)
}
