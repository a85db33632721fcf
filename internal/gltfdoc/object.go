package gltfdoc

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/tidwall/gjson"
)

// Object is a JSON object whose members keep their order and their text.
type Object []Member

// Member is a key and the JSON text of its value.
type Member struct{ Key, Text string }

// usualMembers is a size that most objects and arrays never outgrow.
const usualMembers = 4

// ParseObject splits valid JSON into members. Anything but an object has none.
func ParseObject(text string) (o Object) {
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	o = make(Object, 0, usualMembers)
	_ = jx.DecodeBytes(BytesOf(text)).ObjBytes(func(d *jx.Decoder, key []byte) error {
		value, err := d.Raw()
		o = append(o, Member{stringOf(key), stringOf(value)})
		return err
	})
	return o
}

// ParseArray splits valid JSON into elements. Anything but an array has none.
func ParseArray(text string) (elements []string) {
	if !strings.HasPrefix(text, "[") {
		return nil
	}
	elements = make([]string, 0, usualMembers)
	_ = jx.DecodeBytes(BytesOf(text)).Arr(func(d *jx.Decoder) error {
		value, err := d.Raw()
		elements = append(elements, stringOf(value))
		return err
	})
	return elements
}

// Numbers returns the whole numbers at any depth in valid JSON: those of the members with a key, or
// all if it is empty. It takes one pass, however deep they lie.
func Numbers(text, key string) (numbers []int) {
	var search func(d *jx.Decoder, name []byte) error
	search = func(d *jx.Decoder, name []byte) error {
		switch d.Next() {
		case jx.Object:
			return d.ObjBytes(search)
		case jx.Array:
			return d.Arr(func(d *jx.Decoder) error { return search(d, nil) })
		}
		value, err := d.Raw()
		if n, ok := whole(stringOf(value)); ok && (key == "" || key == string(name)) {
			numbers = append(numbers, n)
		}
		return err
	}
	if text != "" {
		_ = search(jx.DecodeBytes(BytesOf(text)), nil)
	}
	return numbers
}

// Get returns the text of a member, or "". Of two with one key, the later counts.
func (o Object) Get(key string) string {
	for _, member := range slices.Backward(o) {
		if member.Key == key {
			return member.Text
		}
	}
	return ""
}

// Set gives a member new text, or removes it if text is empty. A path of keys joined by dots
// reaches into objects, which are made when they are needed and removed when they are left empty.
func (o *Object) Set(path, text string) {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		inner := ParseObject(o.Get(key))
		inner.Set(rest, text)
		if text = ""; len(inner) > 0 {
			text = inner.String()
		}
	}
	found := false
	for i := range *o {
		if (*o)[i].Key == key {
			(*o)[i].Text, found = text, true
		}
	}
	if text == "" {
		*o = slices.DeleteFunc(*o, func(m Member) bool { return m.Text == "" })
	} else if !found {
		if *o == nil {
			*o = make(Object, 0, usualMembers)
		}
		*o = append(*o, Member{key, text})
	}
}

// String returns the object's JSON.
func (o Object) String() string {
	text := append(make([]byte, 0, 256), '{')
	for i, member := range o {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(appendQuoted(text, member.Key), ':'), member.Text...)
	}
	return string(append(text, '}'))
}

// Pieces returns the object's JSON in pieces, without copying the text of its members.
func (o Object) Pieces() []string {
	pieces := append(make([]string, 0, 4*len(o)+2), "{")
	for i, member := range o {
		if i > 0 {
			pieces = append(pieces, ",")
		}
		pieces = append(pieces, Quote(member.Key), ":", member.Text)
	}
	return append(pieces, "}")
}

// Array joins elements into JSON. It returns "" for none, since glTF forbids an empty array.
func Array(elements []string) string {
	if len(elements) == 0 {
		return ""
	}
	size := 1
	for _, element := range elements {
		size += len(element) + 1
	}
	var text strings.Builder
	text.Grow(size)
	separator := byte('[')
	for _, element := range elements {
		text.WriteByte(separator)
		text.WriteString(element)
		separator = ','
	}
	text.WriteByte(']')
	return text.String()
}

// Unquote returns the string that JSON spells. Any other value is no fault, and gives its spelling.
func Unquote(text string) string {
	if strings.HasPrefix(text, `"`) && !strings.Contains(text, `\`) {
		return text[1 : len(text)-1]
	}
	return gjson.Parse(text).String()
}

// Quote returns a string's JSON.
func Quote(s string) string { return string(appendQuoted(make([]byte, 0, 64), s)) }

func appendQuoted(dst []byte, s string) []byte {
	w := jx.Writer{Buf: dst}
	w.Str(strings.ToValidUTF8(s, "\uFFFD"))
	return w.Buf
}
