package mesh

import (
	"fmt"
	"slices"
)

// Select returns a model that holds only the given meshes and clips, each an index or a name. An
// empty list keeps all. Nodes and meshes keep their indices: a mesh that is left out loses its
// primitives, and its nodes lose their mesh, skin, weights and copies. Clips keep their order and
// all their channels. The result shares its data with m.
func (m *Model) Select(meshes, clips []string) (*Model, error) {
	selected := *m
	if len(meshes) > 0 {
		names := make([]string, len(m.Meshes))
		for i, mesh := range m.Meshes {
			names[i] = mesh.Name
		}
		keep, err := choose("mesh", names, meshes)
		if err != nil {
			return nil, err
		}
		selected.keepMeshes(keep)
		if err := m.checkShiftsKept(&selected); err != nil {
			return nil, err
		}
	}
	if len(clips) > 0 {
		keep, err := choose("clip", m.clipNames(), clips)
		if err != nil {
			return nil, err
		}
		selected.Clips = nil
		for i, clip := range m.Clips {
			if keep[i] {
				selected.Clips = append(selected.Clips, clip)
			}
		}
	}
	return &selected, nil
}

// keepMeshes copies each list that it changes.
func (m *Model) keepMeshes(keep map[int]bool) {
	m.Nodes, m.Meshes, m.Materials = slices.Clone(m.Nodes), slices.Clone(m.Meshes), slices.Clone(m.Materials)
	for i := range m.Nodes {
		if n := &m.Nodes[i]; n.Mesh != None && !keep[n.Mesh] {
			n.dropMesh()
		}
	}
	used := map[int]bool{}
	for i := range m.Meshes {
		if !keep[i] {
			m.Meshes[i].Primitives = nil
		}
		for _, p := range m.Meshes[i].Primitives {
			used[p.Material] = true
		}
	}
	if m.Source != nil {
		return // which may have other uses for a material, so its exporter decides
	}
	for i := range m.Materials {
		for _, texture := range m.Materials[i].Maps() {
			if !used[i] {
				*texture = nil
			}
		}
	}
}

// checkShiftsKept refuses to drop a mesh whose morphs move joints, and so the other meshes.
func (m *Model) checkShiftsKept(part *Model) error {
	for n, node := range m.Nodes {
		if node.Mesh == None || node.Skin == None || part.Nodes[n].Mesh != None {
			continue
		}
		if mesh := &m.Meshes[node.Mesh]; slices.ContainsFunc(mesh.Morphs, func(t Morph) bool { return len(t.JointShifts) > 0 }) {
			return fmt.Errorf("the morph targets of mesh %d (%q) move joints, so some of it must be kept", node.Mesh, mesh.Name)
		}
	}
	return nil
}

func (n *Node) dropMesh() {
	n.Mesh, n.Skin, n.Weights, n.Copies = None, None, nil, nil
}

func choose(kind string, names, refs []string) (map[int]bool, error) {
	chosen := map[int]bool{}
	for _, ref := range refs {
		found, err := findAll(kind, names, ref)
		if err != nil {
			return nil, err
		}
		for _, i := range found {
			chosen[i] = true
		}
	}
	return chosen, nil
}
