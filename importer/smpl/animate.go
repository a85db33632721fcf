package smpl

import (
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

// Animate returns the body with the motion as its one clip, keyed at [Motion.Times], in the
// motion's own axes. The result shares the body's data.
func Animate(body *mesh.Model, motion *Motion) (*mesh.Model, error) {
	p, err := newPerformance(body, motion)
	if err != nil {
		return nil, err
	}
	clip := newClip(motion)
	root := make([]mesh.Vec3, motion.Frames())
	for frame := range root {
		root[frame] = body.Nodes[0].Translation.Add(p.offset(frame))
	}
	clip.add(0, mesh.Translation, mesh.Floats(root))
	for j := range p.joints {
		clip.addRotations(j, p.rotations(j))
	}

	// One key does for weights that never change.
	morphs := len(body.Meshes[0].Morphs)
	frames := 1
	if len(motion.Betas) > 1 || len(motion.Expressions) > 1 {
		frames = motion.Frames()
	}
	weights := make([]float32, frames*morphs)
	for frame := range frames {
		p.setControls(weights[frame*morphs:], frame)
	}
	if morphs > 0 {
		clip.add(p.meshNode, mesh.Weights, weights)
		clip.Channels[len(clip.Channels)-1].Times = clip.times[:frames]
	}
	return p.withClip(clip), nil
}

// performance is a motion that fits a body.
type performance struct {
	*Inputs
	body               *mesh.Model
	motion             *Motion
	joints, meshNode   int
	betas, expressions []int // morphs
}

func newPerformance(body *mesh.Model, motion *Motion) (*performance, error) {
	name := body.Name
	if len(body.Files) > 0 {
		name = body.Files[0]
	}
	if !isBody(body) {
		return nil, fmt.Errorf("%s: it needs a body model of the SMPL family, and %q is not one", motion.label(), name)
	}
	p := &performance{body: body, motion: motion, joints: len(body.Skins[0].Joints), meshNode: len(body.Nodes) - 1}
	for i, morph := range body.Meshes[0].Morphs {
		switch morph.Control {
		case BetasControl:
			p.betas = append(p.betas, i)
		case ExpressionsControl:
			p.expressions = append(p.expressions, i)
		}
	}
	var err error
	p.Inputs, err = motion.Fit(Layout{name, p.joints, len(p.betas), len(p.expressions)})
	return p, err
}

// isBody reports whether a valid model has the structure that [Read] gives: its joints, in order
// and at rest without a rotation, then a node with one primitive that has correctives or shapes.
func isBody(m *mesh.Model) bool {
	if len(m.Skins) != 1 || len(m.Meshes) != 1 || len(m.Meshes[0].Primitives) != 1 {
		return false
	}
	joints := m.Skins[0].Joints
	if len(joints) == 0 || len(m.Skins[0].InverseBinds) == 0 || m.Meshes[0].Primitives[0].Vertices == nil {
		return false
	}
	if len(m.Nodes) != len(joints)+1 || m.Nodes[len(joints)].Mesh != 0 {
		return false
	}
	for j, node := range joints {
		if node != j || m.Nodes[j].Parent >= j || m.Nodes[j].Rotation != mesh.Identity().Rotation {
			return false
		}
	}
	return slices.ContainsFunc(m.Meshes[0].Morphs, func(morph mesh.Morph) bool {
		return morph.Driver != nil || morph.JointShifts != nil
	})
}

func (p *performance) offset(frame int) mesh.Vec3 {
	return mesh.Vec3(p.Offsets[3*frame:])
}

// rotations returns a joint's rotation in each frame.
func (p *performance) rotations(joint int) []mesh.Quat {
	rotations := make([]mesh.Quat, p.motion.Frames())
	for frame, pose := range p.motion.Poses {
		rotations[frame] = mesh.AxisAngle(pose[joint])
	}
	return rotations
}

// setControls writes a frame's betas and expressions to the weights of their morphs.
func (p *performance) setControls(weights []float32, frame int) {
	for i, morph := range p.betas {
		weights[morph] = p.Betas[frame*len(p.betas)+i]
	}
	for i, morph := range p.expressions {
		weights[morph] = p.Expressions[frame*len(p.expressions)+i]
	}
}

func (p *performance) withClip(c *clip) *mesh.Model {
	m := *p.body
	m.Clips = []mesh.Clip{c.Clip}
	if p.motion.Path != "" {
		m.Files = append(slices.Clip(m.Files), p.motion.Path)
	}
	return &m
}

// clip is a clip under construction, with a key at each frame of a motion.
type clip struct {
	mesh.Clip
	times []float32
}

func newClip(motion *Motion) *clip {
	return &clip{mesh.Clip{Name: motion.Name}, motion.Times()}
}

func (c *clip) add(node int, property mesh.Property, values []float32) {
	c.Channels = append(c.Channels, mesh.Channel{Node: node, Property: property, Times: c.times, Values: values})
}

// addRotations keeps neighbouring keys on the same side, for players that do not seek the short arc.
func (c *clip) addRotations(node int, rotations []mesh.Quat) {
	values := make([]float32, 0, 4*len(rotations))
	previous := rotations[0]
	for _, q := range rotations {
		if q.Dot(previous) < 0 {
			q = q.Scale(-1)
		}
		values, previous = append(values, q.V[0], q.V[1], q.V[2], q.W), q
	}
	c.add(node, mesh.Rotation, values)
}
