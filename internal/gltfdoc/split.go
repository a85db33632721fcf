package gltfdoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/meshexport/meshexport/internal/source"
)

// ObjectSize is about what one element of a list takes once it is decoded.
const ObjectSize = 256

// split fills in Root and Lists, in the pass that checks the syntax.
func (doc *Document) split(f *source.File, text string) error {
	start := skipSpace(text, 0)
	if byteAt(text, start) != '{' {
		return errors.New("its JSON is not an object")
	}
	var ends [listCount][]int
	end := walk(text, start, source.MaxJSONDepth, func(key string, start int) (end int) {
		if list := slices.Index(listNames[:], key); list >= 0 && byteAt(text, start) == '[' {
			ends[list], end = findElements(text, start)
		} else {
			end = skipValue(text, start, source.MaxJSONDepth-1)
		}
		doc.Root = append(doc.Root, Member{key, text[start:max(start, end)]})
		return end
	})
	if end == tooDeep {
		return fmt.Errorf("its JSON nests deeper than the limit of %d levels", source.MaxJSONDepth)
	}
	if skipSpace(text, end) != len(text) {
		return syntaxError(text)
	}

	d := &Decoder{Document: doc, err: checkVersion(doc.Root.Get("asset"))}
	for list := range listCount {
		d.Member(list.String(), func() {
			if d.text[0] != '[' {
				d.Expected(d.text, "an array")
				return
			}
			if count := len(ends[list]) - 1; count > source.MaxObjects {
				d.Fail("it has more elements than the limit of %d", source.MaxObjects)
			} else if d.Check(f.Reserve(count, ObjectSize)); !d.Failed() {
				doc.Lists[list] = cutElements(text, ends[list])
			}
		})
	}
	return d.Err()
}

// findElements returns the start of a top-level array, then the end of each element, until one is
// past the limit.
func findElements(text string, start int) (ends []int, end int) {
	ends = []int{start}
	end = walk(text, start, source.MaxJSONDepth-1, func(_ string, start int) int {
		end := skipValue(text, start, source.MaxJSONDepth-2)
		if len(ends) <= source.MaxObjects+1 {
			ends = append(grown(ends), end)
		}
		return end
	})
	return ends, end
}

// grown doubles a full slice, where append would add a quarter to a long one.
func grown(s []int) []int {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, max(len(s), 16))
}

func cutElements(text string, ends []int) []string {
	elements := make([]string, len(ends)-1)
	for i := range elements {
		mark := skipSpace(text, ends[i]) // the bracket or the comma before it
		elements[i] = text[skipSpace(text, mark+1):ends[i+1]]
	}
	return elements
}

// syntaxError asks the standard decoder what is wrong with JSON.
func syntaxError(text string) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return errors.New("its JSON is not valid")
	}
	if strings.Contains(syntax.Error(), "unexpected end") {
		return errors.New("it is truncated: its JSON ends too soon")
	}
	before := text[:syntax.Offset]
	line, column := 1+strings.Count(before, "\n"), len(before)-1-strings.LastIndexByte(before, '\n')
	return fmt.Errorf("its JSON is not valid at line %d, column %d: %w", line, column, syntax)
}
