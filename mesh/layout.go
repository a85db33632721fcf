package mesh

import (
	"cmp"
	"slices"
)

// NewRig validates the model and lays out its scene. The model must not change while the rig is in use.
func NewRig(m *Model) (*Rig, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return LayOut(m)
}

// LayOut is [NewRig] for a model that is known to be valid, as an exporter's is. It reads no vertex data.
func LayOut(m *Model) (*Rig, error) {
	order, err := parentsFirst(m.Nodes)
	if err != nil {
		return nil, err
	}
	l := layout{Rig: &Rig{Model: m}, nodeOrder: order}
	if err := l.findUses(); err != nil {
		return nil, err
	}
	l.addJoints()
	l.addBinds()
	l.addTargets()
	l.addSpans()
	l.addClips()
	return l.Rig, nil
}

// layout is a rig under construction.
type layout struct {
	*Rig
	nodeOrder []int // parents first
	uses      []meshUse
	skins     []int // those in use, in increasing order

	jointOf     []int       // by node
	firstBind   map[int]int // by skin
	firstTarget map[int]int // by node
}

// meshUse is a node of the scene whose mesh has vertices.
type meshUse struct {
	node           int
	skinned, rigid bool // whether any of its vertices are
	firstCopy      int  // the bind, if rigid
}

func (p *Primitive) vertexCount() int {
	if p.Vertices == nil {
		return 0
	}
	return len(p.Vertices.Positions)
}

func (n *Node) skins(v *Vertices) bool {
	return n.Skin != None && v.Influences > 0
}

func (l *layout) findUses() error {
	m := l.Model
	shown := make([]bool, len(m.Nodes))
	for _, root := range m.Scene {
		shown[root] = true
	}
	for _, n := range l.nodeOrder {
		parent := m.Nodes[n].Parent
		shown[n] = shown[n] || m.Scene == nil || parent != None && shown[parent]
	}
	if err := m.checkSize(shown); err != nil {
		return err
	}
	for n := range m.Nodes {
		node := &m.Nodes[n]
		if !shown[n] || node.Mesh == None {
			continue
		}
		use := meshUse{node: n}
		for _, p := range m.Meshes[node.Mesh].Primitives {
			if p.vertexCount() > 0 {
				use.skinned = use.skinned || node.skins(p.Vertices)
				use.rigid = use.rigid || !node.skins(p.Vertices)
			}
		}
		if use.skinned {
			l.skins = append(l.skins, node.Skin)
		}
		if use.skinned || use.rigid {
			l.uses = append(l.uses, use)
		}
	}
	slices.Sort(l.skins)
	l.skins = slices.Compact(l.skins)
	return nil
}

func (l *layout) addJoints() {
	m := l.Model
	l.jointOf = slices.Repeat([]int{None}, len(m.Nodes))
	l.Joints = make([]Joint, 0, len(m.Nodes))
	needed := make([]bool, len(m.Nodes))
	add := func(n int) {
		if l.jointOf[n] == None {
			l.jointOf[n], needed[n] = len(l.Joints), true
			l.Joints = append(l.Joints, newJoint(&m.Nodes[n], n))
		}
	}
	for _, skin := range l.skins {
		for _, n := range m.Skins[skin].Joints {
			add(n)
		}
	}
	for _, use := range l.uses {
		needed[use.node] = needed[use.node] || use.rigid
		for _, morph := range m.Meshes[m.Nodes[use.node].Mesh].Morphs {
			if morph.Driver != nil {
				needed[morph.Driver.Node] = true
			}
		}
	}
	for _, n := range slices.Backward(l.nodeOrder) {
		if parent := m.Nodes[n].Parent; needed[n] && parent != None {
			needed[parent] = true
		}
	}
	for n := range needed {
		if needed[n] {
			add(n)
		}
	}
	for _, n := range l.nodeOrder {
		if j := l.jointOf[n]; j != None {
			l.JointOrder = append(l.JointOrder, j)
			if parent := m.Nodes[n].Parent; parent != None {
				l.Joints[j].Parent = l.jointOf[parent]
			}
		}
	}
}

func newJoint(node *Node, index int) Joint {
	joint := Joint{Name: node.Name, Node: index, Parent: None, Rest: node.Transform}
	if node.Matrix != nil {
		joint.Rest, joint.Shear = Decompose(*node.Matrix)
	}
	joint.Rest.Rotation = unitQuat(joint.Rest.Rotation)
	return joint
}

func (l *layout) addTargets() {
	l.firstTarget = map[int]int{}
	controls := map[string]int{}
	for _, use := range l.uses {
		node := &l.Model.Nodes[use.node]
		for i, morph := range l.Model.Meshes[node.Mesh].Morphs {
			index := len(l.Targets)
			if i == 0 {
				l.firstTarget[use.node] = index
			}
			target := RigTarget{Name: morph.Name, Node: use.node, Weight: morph.Weight, Joint: None}
			if len(node.Weights) > 0 {
				target.Weight = node.Weights[i]
			}
			if d := morph.Driver; d != nil {
				target.Joint, target.Row, target.Column = l.jointOf[d.Node], d.Row, d.Column
				target.Weight = target.Driven(new(rotationMatrix(l.Joints[target.Joint].Rest.Rotation)))
			} else {
				l.addToControl(controls, cmp.Or(morph.Control, "weights"), index)
			}
			if use.skinned {
				l.addShifts(l.firstBind[node.Skin], index, morph.JointShifts)
			}
			l.Targets = append(l.Targets, target)
		}
	}
}

func (l *layout) addToControl(controls map[string]int, name string, target int) {
	c, ok := controls[name]
	if !ok {
		c, controls[name] = len(l.Controls), len(l.Controls)
		l.Controls = append(l.Controls, Control{Name: name})
	}
	l.Controls[c].Targets = append(l.Controls[c].Targets, target)
}

func (l *layout) addSpans() {
	l.Spans, l.Parts = make([]Span, 0, len(l.uses)), make([]Part, 0, len(l.uses))
	for _, use := range l.uses {
		node := &l.Model.Nodes[use.node]
		spanOf := map[*Vertices]int{}
		for i, p := range l.Model.Meshes[node.Mesh].Primitives {
			if p.vertexCount() == 0 {
				continue
			}
			s, ok := spanOf[p.Vertices]
			if !ok {
				s, spanOf[p.Vertices] = len(l.Spans), len(l.Spans)
				l.addSpan(use, p.Vertices)
			}
			span := &l.Spans[s]
			span.Primitives = append(span.Primitives, i)
			l.Parts = append(l.Parts, Part{use.node, i, span.FirstVertex, span.VertexCount()})
		}
	}
}

func (l *layout) addSpan(use meshUse, v *Vertices) {
	node := &l.Model.Nodes[use.node]
	span := Span{
		Node: use.node, Mesh: node.Mesh, Vertices: v,
		FirstVertex: l.VertexCount, Copies: max(1, len(node.Copies)),
		FirstBind: use.firstCopy, Skinned: node.skins(v), FirstTarget: l.firstTarget[use.node],
	}
	if span.Skinned {
		span.FirstBind = l.firstBind[node.Skin]
	}
	l.Spans = append(l.Spans, span)
	l.VertexCount += span.VertexCount()
}

func (l *layout) addClips() {
	type driven struct {
		node     int
		property Property
	}
	for _, clip := range l.Model.Clips {
		out := RigClip{Name: clip.Name}
		taken := make(map[driven]bool, len(clip.Channels))
		for i := range slices.Backward(clip.Channels) {
			c := &clip.Channels[i]
			out.Duration = max(out.Duration, c.Times[len(c.Times)-1])
			index, ok := l.jointOf[c.Node], l.jointOf[c.Node] != None
			if c.Property == Weights {
				index, ok = l.firstTarget[c.Node]
			}
			if key := (driven{c.Node, c.Property}); ok && !taken[key] {
				taken[key] = true
				out.Tracks = append(out.Tracks, Track{Channel: c, Index: index, Width: l.Model.channelWidth(c)})
			}
		}
		slices.Reverse(out.Tracks)
		l.Clips = append(l.Clips, out)
	}
}
