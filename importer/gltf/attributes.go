package gltf

import (
	"encoding/binary"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/meshexport/meshexport/mesh"
)

// attributes maps names to indices. It is sorted by name, and far smaller than a map.
type attributes []namedIndex

type namedIndex struct {
	name  string
	index int
}

// decodeAttributes leaves out each member whose index is mesh.None. Of two with one name, the later counts.
func decodeAttributes(d *decoder, index func(name string) int) attributes {
	all := make(attributes, 0, 16) // on the stack
	d.Object(func(name string) {
		if i := index(name); i != mesh.None {
			all = append(all, namedIndex{name, i})
		}
	})
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b namedIndex) int { return strings.Compare(a.name, b.name) })
	return append(attributes(nil), all...)
}

func (a attributes) find(name string) (place int, ok bool) {
	place = sort.Search(len(a), func(i int) bool { return a[i].name >= name })
	return place, place < len(a) && a[place].name == name
}

func (a attributes) get(name string) (index int, ok bool) {
	if i, ok := a.find(name); ok {
		return a[i].index, true
	}
	return mesh.None, false
}

// set returns the name of one of a numbered family, such as TEXCOORD_0, or "" if it is absent.
func (a attributes) set(prefix string, n int) string {
	if i, ok := a.find(prefix + strconv.Itoa(n)); ok {
		return a[i].name
	}
	return ""
}

// appendKey appends bytes that only equal attributes have.
func (a attributes) appendKey(key []byte) []byte {
	for _, attribute := range a {
		key = append(binary.AppendUvarint(key, uint64(len(attribute.name)+1)), attribute.name...)
		key = binary.AppendUvarint(key, uint64(attribute.index))
	}
	return append(key, 0)
}
