package gltfdoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/source"
)

// Decoder reads typed values from a document's JSON, each from where the last one ended. A visitor
// reads the value that it is called for once, or leaves it to be skipped.
//
// A Decoder keeps the first fault and its place, such as skins[0].joints[2], and visits nothing
// after it. A read that fails returns zero.
type Decoder struct {
	*Document
	text string // valid JSON
	at   int    // the start of the next value

	err   error
	place string
}

// Err returns the first fault.
func (d *Decoder) Err() error {
	if d.err == nil || d.place == "" {
		return d.err
	}
	return fmt.Errorf("%s: %w", strings.TrimPrefix(d.place, "."), d.err)
}

// Failed reports whether there has been a fault, after which indices cannot be trusted.
func (d *Decoder) Failed() bool { return d.err != nil }

// Check records err, if it is the first fault.
func (d *Decoder) Check(err error) {
	if d.err == nil {
		d.err = err
	}
}

// Fail records a fault, if it is the first.
func (d *Decoder) Fail(format string, args ...any) {
	d.Check(fmt.Errorf(format, args...))
}

// Locate says where the fault is, from outside in, for code that is not visiting that place.
func (d *Decoder) Locate(place string) { d.place = place + d.place }

// Expected records that a value, given as its text, is not what it should be.
func (d *Decoder) Expected(found, what string) {
	switch first := byteAt(found, 0); {
	case first == '{':
		found = "an object"
	case first == '[':
		found = "an array"
	case first == '"':
		found = fmt.Sprintf("%.40q", gjson.Parse(found).Str)
	case len(found) > 40:
		found = found[:40] + "..."
	}
	d.Fail("found %s, expected %s", found, what)
}

// Member visits a top-level member, unless it is absent or null.
func (d *Decoder) Member(key string, visit func()) {
	if d.text, d.at = d.Root.Get(key), 0; d.err == nil && d.text != "" && d.text != "null" {
		if visit(); d.err != nil {
			d.Locate("." + key)
		}
	}
}

// Object visits each member that is not null, since some writers put null for what is absent.
func (d *Decoder) Object(visit func(key string)) {
	if byteAt(d.text, d.at) != '{' {
		d.Expected(d.Text(), "an object")
	}
	if d.err != nil {
		return
	}
	d.at = walk(d.text, d.at, source.MaxJSONDepth, func(key string, start int) int {
		if d.at = start; d.text[start] != 'n' {
			if visit(key); d.err != nil {
				d.Locate("." + strings.Trim(fmt.Sprintf("%.40q", key), `"`))
			}
		}
		return d.endOfVisit(start)
	})
}

// Array visits each element.
func (d *Decoder) Array(visit func()) {
	if byteAt(d.text, d.at) != '[' {
		d.Expected(d.Text(), "an array")
	}
	if d.err != nil {
		return
	}
	index := -1
	d.at = walk(d.text, d.at, source.MaxJSONDepth, func(_ string, start int) int {
		d.at, index = start, index+1
		if visit(); d.err != nil {
			d.Locate(fmt.Sprintf("[%d]", index))
		}
		return d.endOfVisit(start)
	})
}

// endOfVisit returns where the value that a visitor was called for ends. A fault ends the walk.
func (d *Decoder) endOfVisit(start int) int {
	switch {
	case d.err != nil:
		return malformed
	case d.at == start:
		return skipValue(d.text, start, source.MaxJSONDepth)
	}
	return d.at
}

// Extension visits the named members of an "extensions" object.
func (d *Decoder) Extension(visit func(name string), names ...string) {
	if byteAt(d.text, d.at) != '{' {
		return // an empty table comes out of some scripting languages as []
	}
	d.Object(func(key string) {
		if slices.Contains(names, key) {
			visit(key)
		}
	})
}

// Text reads any value as it is written.
func (d *Decoder) Text() string {
	start := d.at
	if d.at = skipValue(d.text, start, source.MaxJSONDepth); d.at < 0 {
		return ""
	}
	return d.text[start:d.at]
}

// Value reads any value, for a caller that takes what it can from it.
func (d *Decoder) Value() gjson.Result { return gjson.Parse(d.Text()) }

// Str reads a value as [Unquote] does.
func (d *Decoder) Str() string { return Unquote(d.Text()) }

// whole parses a count, a size or an offset, however it is spelled.
func whole(text string) (n int, ok bool) {
	const (
		most       = 1 << 40 // above any size in a file, and its product with a stride fits an int
		safeDigits = 12
	)
	ok = len(text) > 0 && len(text) <= safeDigits
	for i := 0; ok && i < len(text); i++ {
		n, ok = n*10+int(text[i]-'0'), text[i]-'0' <= 9
	}
	if ok {
		return n, true
	}
	if v := gjson.Parse(text); v.Type == gjson.Number && v.Num >= 0 && v.Num <= most && v.Num == float64(int(v.Num)) {
		return int(v.Num), true
	}
	return 0, false
}

// Int reads a count, a size or an offset.
func (d *Decoder) Int() int {
	text := d.Text()
	n, ok := whole(text)
	if !ok {
		d.Expected(text, "a whole number from 0 to 2^40")
	}
	return n
}

// Enum reads one of some numbers, which what lists in words, and returns its place among them.
func (d *Decoder) Enum(numbers []int, what string) int {
	text := d.Text()
	n, ok := whole(text)
	if i := slices.Index(numbers, n); ok && i >= 0 {
		return i
	}
	d.Expected(text, what)
	return 0
}

// Absent reports whether the next value is -1, which some writers put for an index that is absent.
func (d *Decoder) Absent() bool {
	return byteAt(d.text, d.at) == '-' && gjson.Parse(d.text[d.at:]).Num == -1
}

// Index reads an index into a top-level array.
func (d *Decoder) Index(list List) int {
	text := d.Text()
	i, ok := d.Lookup(text, list)
	if !ok {
		d.Expected(text, fmt.Sprintf("the index of one of the file's %d %s", len(d.Lists[list]), list))
	}
	return i
}

// Lookup is [Decoder.Index] for the text of a reference that the model can do without.
func (doc *Document) Lookup(text string, list List) (int, bool) {
	if i, ok := whole(text); ok && i < len(doc.Lists[list]) {
		return i, true
	}
	return 0, false
}

// Indices reads an array of indices into a top-level array. The result is not nil.
func (d *Decoder) Indices(list List) []int {
	indices := make([]int, 0, 4)
	d.Array(func() { indices = append(indices, d.Index(list)) })
	return indices
}
