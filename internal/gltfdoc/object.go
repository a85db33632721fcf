package gltfdoc

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

// Object is a JSON object whose members keep their order and their text.
type Object []Member

// Member is a key and the JSON text of its value.
type Member struct{ Key, Text string }

// usualMembers is a size that most objects and arrays never outgrow.
const usualMembers = 4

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

// Quote returns a string's JSON.
func Quote(s string) string { return string(appendQuoted(make([]byte, 0, 64), s)) }

func appendQuoted(dst []byte, s string) []byte {
	w := jx.Writer{Buf: dst}
	w.Str(strings.ToValidUTF8(s, "\uFFFD"))
	return w.Buf
}
