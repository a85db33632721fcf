package meshexport

import (
	"slices"
	"sync"
	"time"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/importer/smpl"
	"github.com/meshexport/meshexport/internal/inputs"
	"github.com/meshexport/meshexport/internal/output"
	"github.com/meshexport/meshexport/mesh"
)

// loaded is an input of a batch that has been read.
type loaded struct {
	model    *mesh.Model
	motion   *smpl.Motion // or nil
	sources  output.Sources
	warnings []string
}

// bodyError is a fault in the body model, which no motion can get past.
type bodyError struct{ error }

func (e bodyError) Unwrap() error { return e.error }

// read reads an item: a model, or a motion for the job's body.
func (b *batch) read(item inputs.File) (loaded, error) {
	if b.body == nil {
		return b.load(item)
	}
	in, err := b.body()
	if err != nil {
		return loaded{}, bodyError{err}
	}
	in.sources.Paths = slices.Concat([]string{item.Path}, in.sources.Paths)
	in.warnings = slices.Clone(in.warnings)
	in.motion, err = smpl.LoadMotion(item.Path, func(warning string) { in.warnings = append(in.warnings, warning) })
	return in, err
}

func (b *batch) load(file inputs.File) (loaded, error) {
	var mu sync.Mutex
	in := loaded{sources: output.Sources{ReadAt: time.Now()}}
	opts := b.Load
	opts.Warn = func(warning string) {
		mu.Lock()
		defer mu.Unlock()
		in.warnings = append(in.warnings, warning)
	}
	m, err := Load(file.Path, opts)
	if err != nil {
		return loaded{}, err
	}
	in.model, in.sources.Paths = m, m.Files
	return in, nil
}

// as prepares the export to a format. A motion becomes the model's one clip. Formats for computing
// keep the body's parameters and the motion's axes, and an array has every frame by default. The
// others are for viewing, and get a plain character with Y up.
func (in loaded) as(format exporter.Exporter, opts exporter.Options) (e export, err error) {
	e = export{format: format, model: in.model, options: opts}
	if in.motion == nil {
		return e, nil
	}
	e.options.Clip = "0"
	apply := smpl.Bake
	switch format.Format().Name {
	case "npy":
		if len(opts.Times) == 0 && opts.FPS == 0 {
			e.options.Times = in.motion.Times()
		}
		apply, e.dropsNothing = smpl.Animate, true
		e.options.Up = "y" // which turns nothing, since a motion has Z up already
	case "ptx", "h":
		apply = smpl.Animate
	}
	e.model, err = apply(in.model, in.motion)
	return e, err
}
