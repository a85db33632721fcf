package mesh

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Validate reports the first fault that would keep the model from being posed or exported: an
// index out of range, slices whose lengths disagree, a cycle of nodes, or a number that moves
// vertices and is not finite. It takes time in proportion to the model's size.
func (m *Model) Validate() error {
	for i := range m.Skins {
		if err := m.validateSkin(&m.Skins[i]); err != nil {
			return located("skin", i, m.Skins[i].Name, err)
		}
	}
	for i := range m.Materials {
		if err := m.validateMaterial(&m.Materials[i]); err != nil {
			return located("material", i, m.Materials[i].Name, err)
		}
	}
	needs := make([]skinNeeds, len(m.Meshes))
	checked := checkedData{make(map[*Vertices]jointUse, len(m.Meshes)), map[sliceID[uint32]]uint32{}}
	for i := range m.Meshes {
		var err error
		if needs[i], err = m.validateMesh(&m.Meshes[i], checked); err != nil {
			return located("mesh", i, m.Meshes[i].Name, err)
		}
	}
	for i := range m.Nodes {
		node := &m.Nodes[i]
		if err := m.validateNode(node); err != nil {
			return located("node", i, node.Name, err)
		}
		if node.Mesh != None && node.Skin != None {
			if err := needs[node.Mesh].check(node.Skin, len(m.Skins[node.Skin].Joints)); err != nil {
				return located("mesh", node.Mesh, m.Meshes[node.Mesh].Name, err)
			}
		}
	}
	for _, root := range m.Scene {
		if err := checkIndex("node", root, len(m.Nodes)); err != nil {
			return fmt.Errorf("scene: %w", err)
		}
	}
	if err := m.validateClips(); err != nil {
		return err
	}
	_, err := parentsFirst(m.Nodes)
	return err
}

func located(kind string, index int, name string, err error) error {
	if name == "" {
		return fmt.Errorf("%s %d: %w", kind, index, err)
	}
	return fmt.Errorf("%s %d (%.60q): %w", kind, index, name, err)
}

func checkIndex(kind string, index, count int) error {
	if index < 0 || index >= count {
		return fmt.Errorf("%s index %d is out of range: the model has %d", kind, index, count)
	}
	return nil
}

func checkOptional(kind string, index, count int) error {
	if index == None {
		return nil
	}
	return checkIndex(kind, index, count)
}

// checkFinite names the first bad element with a format such as "the position of vertex %d".
func checkFinite[T Numbers](element string, s []T) error {
	if i := firstNotFinite(s); i != None {
		numbers := Floats(s[i : i+1])
		return fmt.Errorf(element+" is not finite: it holds %v", i, numbers[slices.IndexFunc(numbers, func(x float32) bool { return x-x != 0 })])
	}
	return nil
}

func (t *Transform) validate() error {
	if finite(t.Translation[:]) && finite(t.Rotation.V[:]) && finite([]float32{t.Rotation.W}) && finite(t.Scale[:]) {
		return nil
	}
	return fmt.Errorf("translation %v, rotation %v and scale %v are not all finite",
		t.Translation, t.Rotation.V.Vec4(t.Rotation.W), t.Scale)
}

func (m *Model) validateNode(n *Node) error {
	if err := cmp.Or(
		checkOptional("parent node", n.Parent, len(m.Nodes)),
		checkOptional("mesh", n.Mesh, len(m.Meshes)),
		checkOptional("skin", n.Skin, len(m.Skins)),
		checkFinite("weight %d", n.Weights),
	); err != nil {
		return err
	}
	if morphs := m.morphCount(n); morphs > 0 && len(n.Weights) > 0 && len(n.Weights) != morphs {
		return fmt.Errorf("it has %d weights, but its mesh has %d morph targets", len(n.Weights), morphs)
	}
	for i := range n.Copies {
		if err := n.Copies[i].validate(); err != nil {
			return fmt.Errorf("copy %d: %w", i, err)
		}
	}
	if n.Matrix != nil {
		return checkFinite("element %d of its matrix", n.Matrix[:])
	}
	return n.validate()
}

func (m *Model) morphCount(n *Node) int {
	if n.Mesh == None {
		return 0
	}
	return len(m.Meshes[n.Mesh].Morphs)
}

func (m *Model) validateSkin(s *Skin) error {
	for j, node := range s.Joints {
		if err := checkIndex("node", node, len(m.Nodes)); err != nil {
			return fmt.Errorf("joint %d: %w", j, err)
		}
	}
	if s.InverseBinds != nil && len(s.InverseBinds) < len(s.Joints) {
		return fmt.Errorf("it has %d joints, but %d inverse bind matrices", len(s.Joints), len(s.InverseBinds))
	}
	return checkFinite("inverse bind matrix %d", s.InverseBinds)
}

func (m *Model) validateMaterial(material *Material) error {
	if material.AlphaMode > Blend {
		return fmt.Errorf("alpha mode %d is unknown", material.AlphaMode)
	}
	for _, field := range material.Maps() {
		t := *field
		if t == nil {
			continue
		}
		if err := checkIndex("image", t.Image, len(m.Images)); err != nil {
			return err
		}
		if t.UVSet < 0 {
			return fmt.Errorf("a texture uses UV set %d, but sets count from 0", t.UVSet)
		}
		if wrap := max(t.WrapS, t.WrapT); wrap > Mirror {
			return fmt.Errorf("wrap mode %d is unknown", wrap)
		}
	}
	return nil
}

func (m *Model) validateClips() error {
	times, values := map[sliceID[float32]]error{}, map[sliceID[float32]]error{}
	for i, clip := range m.Clips {
		for c := range clip.Channels {
			channel := &clip.Channels[c]
			err := m.validateChannel(channel)
			if err == nil {
				err = cmp.Or(once(times, channel.Times, checkTimes), once(values, channel.Values, checkValues))
			}
			if err != nil {
				return located("clip", i, clip.Name, fmt.Errorf("channel %d: %w", c, err))
			}
		}
	}
	return nil
}

func checkValues(values []float32) error {
	return checkFinite("value %d", values)
}

func checkTimes(times []float32) error {
	for k := 1; k < len(times); k++ {
		if times[k] < times[k-1] {
			return fmt.Errorf("key %d is at %v s, before key %d at %v s", k, times[k], k-1, times[k-1])
		}
	}
	return checkFinite("the time of key %d", times)
}

func (m *Model) validateChannel(c *Channel) error {
	if err := checkIndex("node", c.Node, len(m.Nodes)); err != nil {
		return err
	}
	switch {
	case c.Property > Weights:
		return fmt.Errorf("property %d is unknown", c.Property)
	case c.Interpolation > CubicSpline:
		return fmt.Errorf("interpolation %d is unknown", c.Interpolation)
	case len(c.Times) == 0:
		return errors.New("it has no keys")
	}
	perKey := m.channelWidth(c)
	if c.Interpolation == CubicSpline {
		perKey *= 3
	}
	if perKey > 0 && len(c.Values) != perKey*len(c.Times) {
		return fmt.Errorf("it has %d values, but %d keys of %d numbers need %d",
			len(c.Values), len(c.Times), perKey, perKey*len(c.Times))
	}
	return nil
}

// channelWidth counts the numbers in one value. It is zero for the weights of a node with no morphs.
func (m *Model) channelWidth(c *Channel) int {
	switch c.Property {
	case Rotation:
		return 4
	case Weights:
		return m.morphCount(&m.Nodes[c.Node])
	default:
		return 3
	}
}
