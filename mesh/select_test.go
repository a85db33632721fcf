package mesh_test

import (
	"fmt"
	"testing"

	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

func TestFind(t *testing.T) {
	names := []string{"2", "walk", "idle", "idle", "01", "7"}
	for ref, want := range map[string]string{
		"walk": "1 <nil>",
		"2":    "2 <nil>", // an index wins, so that every clip can be reached
		"01":   "4 <nil>",
		"7":    "5 <nil>",
		"idle": `-1 more than one clip is named "idle": choose by index, from 2, 3`,
		"-1":   `-1 there is no clip "-1": the model has 0 "2", 1 "walk", 2 "idle", 3 "idle", 4 "01", 5 "7"`,
	} {
		index, err := mesh.Find("clip", names, ref)
		equal(t, ref, fmt.Sprint(index, " ", err), want)
	}
}

func TestSelect(t *testing.T) {
	m := rigtest.Random(rigtest.Config{Meshes: 3, Dense: 1, Clips: 3})
	selected, err := m.Select([]string{"skinned2", "1"}, []string{"clip2", "1"})
	must(t, "Select", err)
	whole, part := rigtest.Rig(m), rigtest.Rig(selected)
	equal(t, "clips", each(part.Clips, func(c mesh.RigClip) string { return c.Name }), []string{"clip1", "clip2"})
	equal(t, "nodes", each(part.Parts, func(p mesh.Part) int { return p.Node }), []int{10, 11})

	want := animate(t, whole, mesh.LinearBlend, mesh.Playback{Clip: 2, Time: 2.5, Loop: true}).Positions[100:]
	got := animate(t, part, mesh.LinearBlend, mesh.Playback{Clip: 1, Time: 2.5, Loop: true}).Positions
	must(t, "positions", rigtest.Close(got, want, 0))

	_, err = triangle().Select(nil, []string{"walk"})
	equal(t, "error", fmt.Sprint(err), `there is no clip "walk": the model has none`)
}

func TestSubset(t *testing.T) {
	for _, normals := range []bool{false, true} {
		m := rigtest.Random(rigtest.Config{
			Meshes: 3, Rigid: 1, Dense: 1, Sparse: 9, Clips: 1, Normals: normals, Tangents: true, Betas: 2, Correctives: 9,
		})
		chosen := []int{99, 0, 50, 50, 7, 230, 210, 301}
		subset, err := m.Subset(chosen)
		must(t, "Subset", err)
		at := mesh.Playback{Time: 0.6}
		got, whole := animate(t, rigtest.Rig(subset), mesh.LinearBlend, at), animate(t, rigtest.Rig(m), mesh.LinearBlend, at)
		must(t, "positions", rigtest.ClosePositions(got.Positions, each(chosen, func(v int) mesh.Vec3 { return whole.Positions[v] })))
		must(t, "normals", rigtest.Close(got.Normals, each(chosen, func(v int) mesh.Vec3 { return whole.Normals[v] }), 1e-5))
		must(t, "tangents", rigtest.Close(got.Tangents, each(chosen, func(v int) mesh.Vec4 { return whole.Tangents[v] }), 1e-5))
	}
}

func TestAMeshThatMovesJointsCannotBeDropped(t *testing.T) {
	m := rigtest.Random(rigtest.Config{Meshes: 2, Betas: 2})
	const want = `the morph targets of mesh 0 ("skinned0") move joints, so some of it must be kept`
	_, err := m.Subset([]int{190})
	equal(t, "Subset", fmt.Sprint(err), want)
	_, err = m.Select([]string{"1"}, nil)
	equal(t, "Select", fmt.Sprint(err), want)
}

func TestSubsetRefusals(t *testing.T) {
	m := rigtest.Random(rigtest.Config{Meshes: 2, Rigid: 1, Copies: 2})
	for want, chosen := range map[string][]int{
		"the subset has no vertices":                                                           nil,
		"vertex 5 belongs to node 9, so it must come before those of node 10":                  {100, 5},
		"vertex 200 belongs to node 11, whose mesh is instanced, so it cannot be chosen alone": {200},
		fmt.Sprint("there is no vertex -1: the model has ", rigtest.Rig(m).VertexCount):        {-1},
	} {
		_, err := m.Subset(chosen)
		equal(t, "error", fmt.Sprint(err), want)
	}
}
