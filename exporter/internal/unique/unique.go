// Package unique keeps the names in one scope of a file apart.
package unique

import (
	"strconv"
	"strings"
)

// Names is the set of names that are taken, in any case. It must not be nil.
type Names map[string]int // the last number that was tried after each

// Take returns stem+suffix or, if that is taken, the like with "_2", "_3" and so on between them.
func (n Names) Take(stem, suffix string) string {
	name := stem + suffix
	first := strings.ToLower(name)
	key := first
	for n[key] > 0 {
		n[first]++
		name = stem + "_" + strconv.Itoa(n[first]) + suffix
		key = strings.ToLower(name)
	}
	n[key] = 1
	return name
}
