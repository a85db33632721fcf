package cudaptx

import (
	"context"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/kernels"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// Exporter is the "ptx" format.
type Exporter struct {
	// Steps are a program's own deformers, to fuse into every module.
	Steps []kernels.Step
}

// Format implements [exporter.Exporter].
func (Exporter) Format() exporter.Format {
	return exporter.Format{
		Name:       "ptx",
		Extensions: []string{".ptx"},
		Summary:    "CUDA kernels that pose the model, with all its data",
		Omits:      "materials, textures, colours and UVs",
		Rig:        true, Clips: true,
	}
}

// Validate implements [exporter.Exporter].
func (e Exporter) Validate(model *mesh.Model, opts exporter.Options) error {
	options, err := e.options(opts)
	if err != nil {
		return err
	}
	rig, err := mesh.NewRig(model)
	if err != nil {
		return err
	}
	return kernels.Check(rig, options)
}

// EstimateSize implements [exporter.Exporter]. It compiles the module, and measures it unprinted.
func (e Exporter) EstimateSize(model *mesh.Model, opts exporter.Options) (int64, error) {
	module, err := e.Compile(model, opts)
	if err != nil {
		return 0, err
	}
	return module.EstimateSize(), nil
}

// Export implements [exporter.Exporter].
func (e Exporter) Export(ctx context.Context, out exporter.Output, model *mesh.Model, opts exporter.Options) error {
	module, err := e.Compile(model, opts)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return module.Render(out)
}

// Compile returns the module that Export would write.
func (e Exporter) Compile(model *mesh.Model, opts exporter.Options) (*Module, error) {
	options, err := e.options(opts)
	if err != nil {
		return nil, err
	}
	return Compile(model, options)
}

func (e Exporter) options(opts exporter.Options) (Options, error) {
	options := Options{Half: opts.Precision == "f16", Bounds: opts.Bounds, Steps: e.Steps}
	err := opts.Validate()
	if err == nil {
		options.Skinning, err = mesh.ParseSkinning(opts.Skinning)
	}
	if err == nil && opts.Arch != "" {
		options.Target, err = ptx.ParseTarget(opts.Arch)
	}
	return options, err
}
