// Package kernels generates the GPU kernels that pose one rig, with the tables that they read and
// the manifest that says how to launch them.
//
// There are three stages. Sampling turns clips and times into local transforms, posing turns those
// into matrices, and deforming turns matrices and morph weights into vertices. Package plan decides
// how the work is divided; this package emits it.
package kernels

import (
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// Options chooses among the variants of the kernels. The zero value gives the defaults.
type Options struct {
	// Target is the oldest GPU that must run the kernels. Zero means [ptx.DefaultTarget].
	Target ptx.Target

	Skinning mesh.Skinning

	// Half makes positions, normals and tangents f16.
	Half bool

	// Bounds adds the output "bounds": each instance's bounding box.
	Bounds bool

	// Steps are fused, in order, into the kernels that compute positions.
	Steps []Step

	tune func(*schedule) // lets tests and benchmarks try other schedules
}

// Set is all that a module needs to pose a rig.
type Set struct {
	Module   *ptx.Module
	Manifest *manifest.Manifest
}

// generator holds what the kernels of one rig share.
type generator struct {
	Options
	Set
	rig    *mesh.Rig
	shared *ptx.Variable
	tables map[string]*ptx.Variable
	err    error

	restNormals map[int][]mesh.Vec3 // by span
}

// Generate returns the kernels for a rig. Equal rigs and options give equal kernels.
func Generate(rig *mesh.Rig, opts Options) (*Set, error) {
	if err := Check(rig, opts); err != nil {
		return nil, err
	}
	if opts.Target == 0 {
		opts.Target = ptx.DefaultTarget
	}
	g := &generator{
		Options: opts, rig: rig, shared: ptx.NewDynamicShared("shared_memory", lineBytes),
		tables: map[string]*ptx.Variable{}, restNormals: map[int][]mesh.Vec3{},
	}
	g.Module = ptx.NewModule(opts.Target)
	if err := g.describe(); err != nil {
		return nil, err
	}
	clips := newClipTables(rig)
	sample, animate, pose := g.sampleKernel(clips), g.animateKernel(clips), g.poseKernel(clips)
	g.addEntries(sample, animate, pose, g.deformKernels())
	if faces := rig.Faces(); len(faces) > 0 {
		g.Manifest.Faces = manifest.Array{Symbol: "faces", Count: len(faces) / 3}
		faces = append(faces, make([]uint32, len(faces)%2)...) // whole 64-bit words print shorter
		g.Module.Declare(ptx.NewArray(ptx.Global, g.Manifest.Faces.Symbol, faces))
	}
	if g.err != nil {
		return nil, g.err
	}
	return &g.Set, nil
}

// deformKernels emits the last stage, and returns its launches.
func (g *generator) deformKernels() []manifest.Launch {
	var launches []manifest.Launch
	if g.Skinning == mesh.DualQuaternion {
		launches = append(launches, g.splitKernel())
	}
	if g.Bounds {
		launches = append(launches, g.clearBoundsKernel())
	}
	var taken []string
	for _, group := range plan.Groups(g.rig) {
		name := g.groupName(group, taken)
		taken = append(taken, name)
		more := g.groupKernels(name, group)
		for _, m := range group.Meshes {
			g.Manifest.Meshes = append(g.Manifest.Meshes, manifest.Mesh{Name: g.rig.Model.Meshes[m].Name, Kernel: more[0].Kernel})
		}
		launches = append(launches, more...)
	}
	return launches
}

// groupName returns what ends the names of a group's kernels and tables.
func (g *generator) groupName(group plan.Group, taken []string) string {
	const longest = 64
	base := "small_meshes"
	if len(group.Meshes) == 1 {
		base = fmt.Sprintf("mesh%d", group.Meshes[0])
		if name := ptx.Identifier(g.rig.Model.Meshes[group.Meshes[0]].Name); slices.ContainsFunc([]byte(name), func(c byte) bool { return c != '_' }) {
			base = name[:min(len(name), longest)]
		}
	}
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}
