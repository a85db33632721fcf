package gltf

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// writeScenes sets the roots of the default scene, and replaces any other scene's root that has
// been given a parent.
func (e *editor) writeScenes() {
	sameRoots := slices.Equal(e.was.Scene, e.model.Scene) && (e.was.Scene == nil) == (e.model.Scene == nil)
	if e.sameParents() && sameRoots {
		return
	}
	chosen, _ := e.doc.Lookup(e.root.Get("scene"), gltfdoc.Scenes)
	tops := topAncestors(e.model.Nodes)
	for i := range max(len(e.list(gltfdoc.Scenes)), 1) {
		json, roots := e.get(gltfdoc.Scenes, i), e.model.Scene
		switch {
		case i != chosen:
			roots = nil
			for _, root := range gjson.Parse(json.Get("nodes")).Array() {
				roots = append(roots, int(root.Num))
			}
		case roots == nil:
			roots = tops
		}
		json.Set("nodes", indicesText(distinctTops(roots, tops)))
		e.put(gltfdoc.Scenes, i, json.String())
	}
	e.root.Set("scene", strconv.Itoa(chosen))
}

// topAncestors returns the root above each node.
func topAncestors(nodes []mesh.Node) []int {
	tops := slices.Repeat([]int{mesh.None}, len(nodes))
	var path []int
	for node := range nodes {
		for path = path[:0]; tops[node] == mesh.None; node = nodes[node].Parent {
			if path = append(path, node); nodes[node].Parent == mesh.None {
				tops[node] = node
				break
			}
		}
		for _, below := range path {
			tops[below] = tops[node]
		}
	}
	return tops
}

func distinctTops(nodes, tops []int) (roots []int) {
	seen := map[int]bool{}
	for _, node := range nodes {
		if top := tops[node]; !seen[top] {
			roots, seen[top] = append(roots, top), true
		}
	}
	return roots
}
