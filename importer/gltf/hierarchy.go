package gltf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

func (r *reader) setParents(children [][]int) {
	if cycle := findCycle(children); cycle != nil {
		r.Fail("the node hierarchy has a cycle: nodes %s", listNodes(cycle))
	}
	for parent := range children {
		for _, child := range children[parent] {
			node := &r.model.Nodes[child]
			if node.Parent != mesh.None && node.Parent != parent {
				r.Fail("node %d is a child of both node %d and node %d, but can have only one parent", child, node.Parent, parent)
				return
			}
			node.Parent = parent
		}
	}
}

// findCycle returns nodes that are each the parent of the next, and the last of the first, or nil.
func findCycle(children [][]int) []int {
	const unseen, open, closed = 0, 1, 2
	state := make([]uint8, len(children))
	visited := make([]int, len(children)) // how many of each node's children
	var path []int
	for root := range children {
		if state[root] == unseen {
			path, state[root] = append(path, root), open
		}
		for len(path) > 0 {
			node := path[len(path)-1]
			if visited[node] == len(children[node]) {
				path, state[node] = path[:len(path)-1], closed
				continue
			}
			child := children[node][visited[node]]
			visited[node]++
			switch state[child] {
			case open:
				return path[slices.Index(path, child):]
			case unseen:
				path, state[child] = append(path, child), open
			}
		}
	}
	return nil
}

func listNodes(nodes []int) string {
	const most = 10
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(nodes[:min(len(nodes), most)]), "[]"), " ", ", ")
	if len(nodes) > most {
		list += fmt.Sprintf(" and %d more", len(nodes)-most)
	}
	return list
}

// readScene chooses the default scene, or else the first. With none, every node is shown.
func (r *reader) readScene() {
	scenes := gltfdoc.Decode(&r.Decoder, gltfdoc.Scenes, func(d *decoder, _ int) []int {
		roots := []int{}
		d.Object(func(key string) {
			if key == "nodes" {
				roots = d.Indices(gltfdoc.Nodes)
			}
		})
		return roots
	})
	if len(scenes) == 0 {
		return
	}
	chosen := 0
	if r.Member("scene", func() { chosen = r.Index(gltfdoc.Scenes) }); r.Failed() {
		return
	}
	listed := make([]bool, len(r.model.Nodes))
	r.model.Scene = []int{}
	for _, root := range scenes[chosen] {
		if node := &r.model.Nodes[root]; node.Parent != mesh.None {
			r.warn("node %d is both a root of the scene and a child of node %d; it is taken as a root", root, node.Parent)
			node.Parent = mesh.None
		}
		if !listed[root] {
			r.model.Scene, listed[root] = append(r.model.Scene, root), true
		}
	}
}
