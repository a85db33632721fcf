package usd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/texture"
	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/mesh"
)

// The children of the root prim that every stage may have.
const (
	materialsScope = "Materials"
	sharedScope    = "Shared"
	skeletonPrim   = "Skeleton"
)

// stage describes one model as a layer.
type stage struct {
	layer
	rig  *mesh.Rig
	opts exporter.Options
	root primName
	rest *mesh.Palette
	clip clip

	skeleton   skeleton
	materials  []*material       // those in use
	materialOf map[int]*material // by the model's index
	textures   texture.Set
}

func newStage(m *mesh.Model, opts exporter.Options) (*stage, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	rig, err := mesh.LayOut(m)
	if err != nil {
		return nil, err
	}
	if len(rig.Clips) > 0 {
		opts.Clip = cmp.Or(opts.Clip, "0")
	}
	index, _, err := exporter.Options{Clip: opts.Clip}.Moments(rig.Clips)
	if err != nil {
		return nil, err
	}
	s := &stage{
		rig: rig, opts: opts, root: newName(unique.Names{}, m.Name, "Model"),
		rest: rig.NewPalette(), clip: newClip(rig, index, cmp.Or(opts.FPS, 30)),
	}
	rig.Pose(s.rest, rig.NewPose())
	return s, s.clip.checkSize(rig)
}

// path returns the reference to a descendant of the root prim.
func (s *stage) path(names ...string) string {
	return "</" + s.root.id + "/" + strings.Join(names, "/") + ">"
}

func (s *stage) describe() {
	s.writeHeader()
	rigged := len(s.rig.Targets) > 0 || slices.ContainsFunc(s.rig.Spans, func(span mesh.Span) bool { return span.Skinned })
	kind := "def Xform"
	if rigged {
		kind = "def SkelRoot"
	}
	s.open(kind, s.root, `kind = "component"`)
	if placement := posed.Placement(s.opts); placement != mesh.IdentityAffine() {
		s.writeMatrix(placement)
	}
	s.writeMaterials()
	if rigged {
		s.skeleton = s.newSkeleton()
		s.writeSkeleton()
	}
	names := unique.Names{}
	for _, reserved := range []string{materialsScope, sharedScope, skeletonPrim} {
		names.Take(reserved, "")
	}
	s.newScene().write(names)
	s.close()
}

func (s *stage) writeHeader() {
	s.line("#usda 1.0\n(")
	s.depth++
	s.set("doc", quote(exporter.Signature()))
	s.set("defaultPrim", quote(s.root.id))
	s.set("metersPerUnit", "1")
	s.set("upAxis", quote(strings.ToUpper(cmp.Or(s.opts.Up, "y"))))
	if s.clip.index != mesh.None {
		s.set("timeCodesPerSecond", fmt.Sprint(s.clip.rate))
		s.set("framesPerSecond", fmt.Sprint(s.clip.rate))
		s.set("startTimeCode", "0")
		s.set("endTimeCode", fmt.Sprint(s.clip.timeCode(s.rig.Clips[s.clip.index].Duration)))
	}
	s.depth--
	s.line(")\n")
}

// shift returns how far the rest weights move a body model's joint or bind.
func (s *stage) shift(shifts []mesh.Shift) (total mesh.Vec3) {
	for _, shift := range shifts {
		total = total.Add(shift.By.Mul(s.rest.Weights[shift.Target]))
	}
	return total
}

// withAncestors marks the ancestors of the marked joints too.
func (s *stage) withAncestors(marked []bool) []bool {
	for _, j := range slices.Backward(s.rig.JointOrder) {
		if parent := s.rig.Joints[j].Parent; marked[j] && parent != mesh.None {
			marked[parent] = true
		}
	}
	return marked
}
