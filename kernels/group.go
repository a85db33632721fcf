package kernels

import (
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// output is what one deform kernel writes.
type output struct {
	buffer    string
	prefix    string // of the kernel's name
	attribute plan.Attribute
}

// outputs returns the outputs that the module has, positions first.
func (g *generator) outputs() []output {
	return slices.DeleteFunc([]output{
		{positionsName, "deform_", plan.Positions},
		{normalsName, "normals_", plan.Normals},
		{tangentsName, "tangents_", plan.Tangents},
		{boundsName, "bounds_", plan.Positions},
	}, func(o output) bool { return g.Manifest.Buffer(o.buffer) == nil })
}

// layout is a plan for a group's vertices, and the name of the tables that hold it.
type layout struct {
	*plan.Layout
	name string
}

// groupKernels adds a kernel for each output of a group, and returns their launches.
func (g *generator) groupKernels(name string, group plan.Group) []manifest.Launch {
	shape := g.streamShape(group)
	streamed := g.newLayout("stream_"+name, group, shape, g.streamRoom(shape))
	multiplier := g.newMultiplier(name, group)

	var launches []manifest.Launch
	for _, out := range g.outputs() {
		l := manifest.Launch{Kernel: out.prefix + name, When: []string{out.buffer}, Params: []string{g.matrixBuffer(), weightsName, out.buffer}}
		if out.attribute == plan.Positions {
			inputs, _ := g.stepInputs()
			l.Params = append(l.Params, inputs...)
		}
		if out.attribute == plan.Positions && multiplier != nil {
			launches = append(launches, g.productKernel(l, *multiplier, out))
		} else {
			launches = append(launches, g.streamKernel(l, deformer{layout: streamed, schedule: shape, output: out}))
		}
	}
	return launches
}

// newLayout lays out a group, for blocks that have room bytes in which to stage matrices.
func (g *generator) newLayout(name string, group plan.Group, s schedule, room int) layout {
	shape := plan.Shape{Warps: s.warps, Members: s.members}
	for shape.MaxBinds < mostHeld*s.team() && g.ringBytes(shape.MaxBinds+1) <= room {
		shape.MaxBinds++
	}
	return layout{plan.NewLayout(g.rig, group, shape), name}
}

// matrixBuffer returns the buffer that deforming reads matrices from, and matrixRows their size.
func (g *generator) matrixBuffer() string {
	if g.Skinning == mesh.DualQuaternion {
		return dualsName
	}
	return matricesName
}

func (g *generator) matrixRows() int { return g.Manifest.Buffer(g.matrixBuffer()).Shape[1] }

// numberType returns the type of the numbers in vertex outputs.
func (g *generator) numberType() ptx.Type {
	if g.Half {
		return ptx.F16
	}
	return ptx.F32
}

// components returns the numbers in one vertex of an attribute.
func components(a plan.Attribute) int {
	if a == plan.Tangents {
		return 4
	}
	return 3
}
