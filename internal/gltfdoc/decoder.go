package gltfdoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/tidwall/gjson"
	"golang.org/x/sys/cpu"
)

// Decoder reads typed values from a document's JSON, each from where the last one ended. A visitor
// reads the value that it is called for once, or leaves it to be skipped.
//
// A Decoder keeps the first fault and its place, such as skins[0].joints[2], and visits nothing
// after it. A read that fails returns zero.
type Decoder struct {
	*Document
	json   jx.Decoder // of valid JSON, so its only errors are those of visitors
	unread bool       // whether the last visitor left its value

	err   error
	place string

	_ cpu.CacheLinePad // decoders work side by side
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
	switch {
	case strings.HasPrefix(found, "{"):
		found = "an object"
	case strings.HasPrefix(found, "["):
		found = "an array"
	case strings.HasPrefix(found, `"`):
		found = fmt.Sprintf("%.40q", gjson.Parse(found).Str)
	case len(found) > 40:
		found = found[:40] + "..."
	}
	d.Fail("found %s, expected %s", found, what)
}

// Member visits a top-level member, unless it is absent or null.
func (d *Decoder) Member(key string, visit func()) {
	if text := d.Root.Get(key); d.err == nil && text != "" && text != "null" {
		d.start(text)
		if visit(); d.err != nil {
			d.Locate("." + key)
		}
	}
}

func (d *Decoder) start(text string) { d.json.ResetBytes(BytesOf(text)) }

// Object visits each member that is not null, since some writers put null for what is absent.
func (d *Decoder) Object(visit func(key string)) {
	if !d.expect(jx.Object, "an object") {
		return
	}
	_ = d.json.ObjBytes(func(_ *jx.Decoder, key []byte) error {
		if d.unread = true; d.json.Next() != jx.Null {
			if visit(stringOf(key)); d.err != nil {
				d.Locate("." + strings.Trim(fmt.Sprintf("%.40q", key), `"`))
			}
		}
		return d.endVisit()
	})
}

// Array visits each element.
func (d *Decoder) Array(visit func()) {
	if !d.expect(jx.Array, "an array") {
		return
	}
	index := -1
	_ = d.json.Arr(func(*jx.Decoder) error {
		d.unread, index = true, index+1
		if visit(); d.err != nil {
			d.Locate(fmt.Sprintf("[%d]", index))
		}
		return d.endVisit()
	})
}

// expect reports whether the caller should go on to read the next value.
func (d *Decoder) expect(kind jx.Type, what string) bool {
	if d.json.Next() != kind {
		d.Expected(d.Text(), what)
	}
	d.unread = false
	return d.err == nil
}

func (d *Decoder) endVisit() error {
	if d.unread && d.err == nil {
		d.Text()
	}
	return d.err
}

// Extension visits the named members of an "extensions" object.
func (d *Decoder) Extension(visit func(name string), names ...string) {
	if d.json.Next() != jx.Object {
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
	text, _ := d.json.Raw()
	d.unread = false
	return stringOf(text)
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
	ahead := d.json
	if ahead.Next() != jx.Number {
		return false
	}
	text, _ := ahead.Raw()
	return text[0] == '-' && gjson.ParseBytes(text).Num == -1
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
