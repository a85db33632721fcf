package plan

import "github.com/meshexport/meshexport/mesh"

// Link composes a node's value with that of one of its ancestors.
type Link struct{ Node, Ancestor int32 }

// Rounds orders the composition of a forest's values from the roots down, in place, in a count of
// rounds that is the logarithm of its depth. parents[i] is a node or [mesh.None].
//
// In round r, a node whose depth has bit r set takes on the ancestor just above its aligned run of
// 2^r levels. That ancestor's bit r is clear, so no round writes what it reads from another node,
// and the links of a round can run at once.
func Rounds(parents []int) [][]Link {
	depth := depths(parents)
	above := append([]int(nil), parents...) // the ancestor just above the node's aligned run
	var rounds [][]Link
	for bit := 1; ; bit *= 2 {
		var links []Link
		for node := range parents {
			if depth[node]&bit != 0 {
				links = append(links, Link{int32(node), int32(above[node])})
			}
		}
		if links == nil {
			return rounds
		}
		for _, link := range links {
			above[link.Node] = above[link.Ancestor]
		}
		rounds = append(rounds, links)
	}
}

func depths(parents []int) []int {
	depth := make([]int, len(parents))
	var path []int
	for node := range parents {
		for path = path[:0]; parents[node] != mesh.None && depth[node] == 0; node = parents[node] {
			path = append(path, node)
		}
		for i, below := range path {
			depth[below] = depth[node] + len(path) - i
		}
	}
	return depth
}
