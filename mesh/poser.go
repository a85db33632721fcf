package mesh

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"github.com/meshexport/meshexport/internal/parallel"
)

// Skinning is a way to blend the matrices of a vertex.
type Skinning uint8

const (
	// LinearBlend is glTF's skinning: the weighted sum of the matrices.
	LinearBlend Skinning = iota
	// DualQuaternion keeps the volume of a twisted or bent limb.
	DualQuaternion
)

// ParseSkinning reads "lbs" or "dqs". The empty string is "lbs".
func ParseSkinning(name string) (Skinning, error) {
	switch name {
	case "", "lbs":
		return LinearBlend, nil
	case "dqs":
		return DualQuaternion, nil
	}
	return 0, fmt.Errorf("unknown skinning %q: choose lbs or dqs", name)
}

// String returns "lbs" or "dqs".
func (s Skinning) String() string {
	if s == DualQuaternion {
		return "dqs"
	}
	return "lbs"
}

// Box is a bounding box: its least corner, then its greatest.
type Box [2]Vec3

// Output receives a batch in world space, instance after instance. Each slice is either empty,
// and then costs nothing, or has exactly the length that the batch needs.
type Output struct {
	Positions []Vec3 // Rig.VertexCount for each instance
	Normals   []Vec3 // likewise; of unit length, or zero where there is no direction
	Tangents  []Vec4 // likewise; zero for a span that has none
	Joints    []Vec3 // the position of each of Rig.Joints
	Bounds    []Box  // one for each instance
}

// Poser poses batches of one rig on all cores. It packs the rig's vertices when it first needs
// them, so keep it between calls. It is safe for concurrent use.
type Poser struct {
	rig      *Rig
	skinning Skinning
	shapes   []*shape // by span
	deltas   int      // for each instance
	groups   sync.Pool
}

// NewPoser returns a poser for the rig.
func NewPoser(r *Rig, skinning Skinning) *Poser {
	p := &Poser{rig: r, skinning: skinning, shapes: newShapes(r), deltas: countDeltas(r)}
	p.groups.New = func() any { return &group{Poser: p} }
	return p
}

// Animate runs all three stages, with an instance for each playback.
func (p *Poser) Animate(out Output, playbacks ...Playback) error {
	return p.Pose(out, len(playbacks), func(i int, pose *Pose) { p.rig.Sample(pose, playbacks[i]) })
}

// Pose poses and deforms n instances. For each, it calls set with the rest pose to change. The
// calls come from several goroutines, and must not keep the pose.
func (p *Poser) Pose(out Output, n int, set func(instance int, pose *Pose)) error {
	return p.run(out, n, func(i int, g *group) *Palette {
		if g.pose == nil {
			g.pose, g.palette = p.rig.NewPose(), p.rig.NewPalette()
		}
		p.rig.rest(g.pose)
		g.pose.Placement = IdentityAffine()
		set(i, g.pose)
		p.rig.Pose(g.palette, g.pose)
		return g.palette
	})
}

// Deform runs the last stage alone, with an instance for each palette. It reads a palette's
// World only for out.Joints.
func (p *Poser) Deform(out Output, palettes ...*Palette) error {
	r := p.rig
	for i, palette := range palettes {
		if len(palette.Matrices) != len(r.Binds) || len(palette.Weights) != len(r.Targets) {
			return fmt.Errorf("palette %d has %d matrices and %d weights, but the rig has %d binds and %d targets",
				i, len(palette.Matrices), len(palette.Weights), len(r.Binds), len(r.Targets))
		}
		if len(out.Joints) > 0 && len(palette.World) != len(r.Joints) {
			return fmt.Errorf("palette %d has %d world matrices, but the rig has %d joints", i, len(palette.World), len(r.Joints))
		}
	}
	return p.run(out, len(palettes), func(i int, _ *group) *Palette { return palettes[i] })
}

func (out *Output) validate(r *Rig, n int) error {
	check := func(name string, length, each int) error {
		if length != 0 && length != n*each {
			return fmt.Errorf("the output has %d %s, but %d instances of %d need %d", length, name, n, each, n*each)
		}
		return nil
	}
	return cmp.Or(
		check("positions", len(out.Positions), r.VertexCount),
		check("normals", len(out.Normals), r.VertexCount),
		check("tangents", len(out.Tangents), r.VertexCount),
		check("joints", len(out.Joints), len(r.Joints)),
		check("bounds", len(out.Bounds), 1),
	)
}

// Work is counted in vertices. workPerCore is the least that repays starting a goroutine.
const (
	workPerCore      = 1 << 14
	verticesPerJoint = 32
	deltasPerVertex  = 32
)

// groupSize returns how many instances to deform together. Morphing reads each delta once for a
// group, so the group is large where that is most of the work. Without morphs, one instance at a
// time keeps the matrices in the cache and the writes in order.
func (p *Poser) groupSize() int {
	switch {
	case len(p.rig.Targets) == 0:
		return 1
	case p.deltas < deltasPerVertex*p.rig.VertexCount:
		return lanes
	default:
		return maxGroup
	}
}

// run shares out groups of instances among the cores or, where there are too few, their vertices.
func (p *Poser) run(out Output, n int, palette func(instance int, g *group) *Palette) error {
	r := p.rig
	if err := out.validate(r, n); err != nil || n <= 0 {
		return err
	}
	deforms := r.VertexCount > 0 && len(out.Positions)+len(out.Normals)+len(out.Tangents)+len(out.Bounds) > 0
	work := verticesPerJoint * len(r.Binds)
	if deforms {
		work += r.VertexCount + p.deltas/deltasPerVertex
	}
	cores := min(runtime.GOMAXPROCS(0), 1+n*work/workPerCore)
	size := min(p.groupSize(), ceilDiv(ceilDiv(n, cores), lanes)*lanes)
	groups := ceilDiv(n, size)
	shares := max(1, cores/groups)

	parallel.For(groups, func(index int) {
		g := p.groups.Get().(*group)
		defer p.groups.Put(g)
		g.first, g.count = index*size, min(size, n-index*size)
		for member := range g.count {
			posed := palette(g.first+member, g)
			if len(out.Joints) > 0 {
				joints := out.Joints[(g.first+member)*len(r.Joints):]
				for j := range posed.World {
					joints[j] = posed.World[j].Translation()
				}
			}
			if deforms {
				g.load(member, posed)
			}
		}
		if deforms {
			g.deform(&out, shares)
		} else if len(out.Bounds) > 0 {
			clear(out.Bounds[g.first:][:g.count])
		}
	})
	return nil
}

func ceilDiv(a, b int) int {
	return (a + b - 1) / b
}
