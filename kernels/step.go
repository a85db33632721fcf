package kernels

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// Stage says where in deforming a [Step] runs.
type Stage uint8

// The stages of a step.
const (
	// BeforeSkinning gives the step the morphed position, in the mesh's space.
	BeforeSkinning Stage = iota
	// AfterSkinning gives it the position in world space.
	AfterSkinning
)

// Step is a program's own deformer. It is fused into the kernels that compute positions and bounds,
// so it costs no pass over memory. Normals and tangents do not follow it.
type Step struct {
	Name  string // for errors
	Stage Stage

	// Buffers and Scalars are the step's own inputs. They join the manifest, so every host can bind
	// them by name. Buffers are required, as are U64 scalars, which carry textures and surfaces.
	// A buffer's Align defaults to its type's size.
	Buffers []manifest.Buffer
	Scalars []manifest.Scalar

	// Emit emits the step for one vertex of one instance. It is called many times, as loops are
	// unrolled. The code may run more than once for a vertex, so whatever it writes to memory must
	// be the same each time. It must not use barriers, leave the kernel, or declare
	// parameters or memory.
	Emit func(b *ptx.Builder, v *Vertex)
}

// Vertex is what a [Step] works on. What a step does not ask for costs nothing.
//
// It has no instance number, because hosts split a large batch into several launches. Whatever
// differs between instances comes from [Vertex.Buffer].
type Vertex struct {
	// Position holds three F32s, which the step may replace.
	Position [3]ptx.Value

	// Index is the vertex's place in one instance's output, as a U32.
	Index ptx.Value

	e        *emitter
	instance ptx.Value
}

// Rest returns the vertex's position in the mesh's space, before any morph or step.
func (v *Vertex) Rest() [3]ptx.Value {
	return [3]ptx.Value(v.source("positions", 3, func(span int) []float32 {
		return mesh.Floats(v.e.g.rig.Spans[span].Vertices.Positions)
	}))
}

// RestNormal returns the vertex's normal in the mesh's space, before any morph.
func (v *Vertex) RestNormal() [3]ptx.Value {
	return [3]ptx.Value(v.source("normals", 3, func(span int) []float32 { return mesh.Floats(v.e.g.normals(span)) }))
}

// UV returns the vertex's first texture coordinate, or zeros if it has none.
func (v *Vertex) UV() [2]ptx.Value {
	return [2]ptx.Value(v.source("uvs", 2, func(span int) []float32 {
		if sets := v.e.g.rig.Spans[span].Vertices.UVs; len(sets) > 0 {
			return mesh.Floats(sets[0])
		}
		return nil
	}))
}

// source loads n numbers of the vertex, from a table in the output's order.
func (v *Vertex) source(name string, n int, numbers func(span int) []float32) []ptx.Value {
	rig := v.e.g.rig
	at := v.e.g.table("source_"+name, func(t *table) {
		for i, span := range rig.Spans {
			values := numbers(i)
			for range span.Copies {
				t.floats(values...)
				t.zeros(4 * (n*len(span.Vertices.Positions) - len(values)))
			}
		}
	})
	return v.e.floats(v.e.Index(at, v.Index, 4*n), n)
}

// Buffer returns the address of a step's buffer: of this instance's share, unless it is Shared.
func (v *Vertex) Buffer(name string) ptx.Address {
	buffer := v.e.g.Manifest.Buffer(name)
	switch {
	case !v.declared("buffer", name, buffer != nil):
		return ptx.Address{}
	case buffer.Shared:
		return ptx.At(ptx.Global, v.e.params[name])
	}
	return v.e.share(name, v.instance)
}

// Scalar returns the value of a step's scalar.
func (v *Vertex) Scalar(name string) ptx.Value {
	if !v.declared("scalar", name, v.e.g.Manifest.Scalar(name) != nil) {
		return ptx.Value{}
	}
	return v.e.params[name]
}

// stepError is a mistake in a step that the builder would blame on a line of this file.
type stepError struct{ error }

// declared reports whether a step has the input. If not, it blames the line that asked for it.
func (v *Vertex) declared(kind, name string, inManifest bool) bool {
	inputs, _ := v.e.g.stepInputs()
	if inManifest && slices.Contains(inputs, name) {
		return true
	}
	_, file, line, _ := runtime.Caller(2)
	v.e.Errorf("%w", stepError{fmt.Errorf("%s:%d: no step declares a %s %q; the steps' inputs are %q", filepath.Base(file), line, kind, name, inputs)})
	return false
}

// apply emits a step, and returns the position that it leaves.
func (v Vertex) apply(step Step) vector {
	step.Emit(v.e.Builder, &v)
	return each(3, func(c int) ptx.Value {
		x := v.Position[c]
		if x.Kind() != ptx.KindNone {
			x = v.e.Move(x) // a constant gets its type, and a variable its last value
		}
		if x.Type() != ptx.F32 {
			v.e.Errorf("%w", stepError{fmt.Errorf("it leaves Position[%d] as something other than an f32", c)})
		}
		return x
	})
}

// stepInputs returns the names of the steps' inputs, and of those that have no default.
func (g *generator) stepInputs() (all, required []string) {
	for _, step := range g.Steps {
		for _, buffer := range step.Buffers {
			all, required = append(all, buffer.Name), append(required, buffer.Name)
		}
		for _, scalar := range step.Scalars {
			if all = append(all, scalar.Name); scalar.Type == manifest.U64 { // a texture or a surface
				required = append(required, scalar.Name)
			}
		}
	}
	return all, required
}

// runSteps returns what a stage's steps make of the thread's positions in one instance.
func (d *deformer) runSteps(stage Stage, t *tile, instance ptx.Value, vertices []vector) []vector {
	for _, step := range d.g.Steps {
		if step.Stage != stage || d.attribute != plan.Positions {
			continue
		}
		vertices = each(len(vertices), func(member int) vector {
			return Vertex{
				Position: [3]ptx.Value(each(3, func(c int) ptx.Value { return d.Move(vertices[member][c]) })),
				Index:    d.Add(t.first, d.Min(t.places[member], d.Sub(t.count, ptx.Int(1)))),
				e:        d.emitter, instance: instance,
			}.apply(step)
		})
	}
	return vertices
}
