package gltfdoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/meshexport/meshexport/internal/source"
)

// ObjectSize is about what one element of a list takes once it is decoded.
const ObjectSize = 256

// split fills in Root and Lists, in the pass that checks the syntax.
func (doc *Document) split(f *source.File, text string) error {
	root := jx.DecodeBytes(BytesOf(text))
	if root.Next() != jx.Object {
		return errors.New("its JSON is not an object")
	}
	err := root.ObjBytes(func(_ *jx.Decoder, key []byte) (err error) {
		var value []byte
		if list := slices.Index(listNames[:], stringOf(key)); list >= 0 && root.Next() == jx.Array {
			value, doc.Lists[list], err = readList(root, text)
		} else {
			value, err = root.Raw()
		}
		doc.Root = append(doc.Root, Member{stringOf(key), stringOf(value)})
		return err
	})
	if err != nil || root.Skip() != io.EOF { //nolint:errorlint // a wrapped one is from a second, truncated value
		return syntaxError(text)
	}

	d := &Decoder{Document: doc, err: checkVersion(doc.Root.Get("asset"))}
	for list := range listCount {
		elements := doc.Lists[list]
		doc.Lists[list] = nil // unless the last member with its name is an array
		d.Member(list.String(), func() {
			if d.expect(jx.Array, "an array") && len(elements) > source.MaxObjects {
				d.Fail("it has more elements than the limit of %d", source.MaxObjects)
			}
			d.Check(f.Reserve(len(elements), ObjectSize))
			doc.Lists[list] = elements
		})
	}
	return d.Err()
}

// readList reads an array in text, and returns all of it and its elements, until one is past the limit.
func readList(d *jx.Decoder, text string) (all []byte, elements []string, err error) {
	type span struct{ start, end int } // which, unlike a string, the collector need not scan
	var spans []span
	err = d.Arr(func(*jx.Decoder) error {
		element, err := d.Raw()
		if len(spans) == cap(spans) {
			spans = slices.Grow(spans, len(spans)) // append would add only a quarter
		}
		if start := len(text) - cap(element); len(spans) <= source.MaxObjects {
			spans = append(spans, span{start, start + len(element)})
		}
		return err
	})
	if err != nil || len(spans) == 0 {
		return []byte("[]"), nil, err
	}
	elements = make([]string, len(spans))
	for i, s := range spans {
		elements[i] = text[s.start:s.end]
	}
	start, end := spans[0].start, spans[len(spans)-1].end
	return BytesOf(text[strings.LastIndexByte(text[:start], '[') : end+strings.IndexByte(text[end:], ']')+1]), elements, nil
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
	if strings.Contains(syntax.Error(), "max depth") { // which is jx's too
		return errors.New("its JSON nests deeper than the limit of 10000 levels")
	}
	before := text[:syntax.Offset]
	line, column := 1+strings.Count(before, "\n"), len(before)-1-strings.LastIndexByte(before, '\n')
	return fmt.Errorf("its JSON is not valid at line %d, column %d: %w", line, column, syntax)
}
