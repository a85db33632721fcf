package gltfdoc

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/source"
)

// Object is a JSON object whose members keep their order and their text.
type Object []Member

// Member is a key and the JSON text of its value.
type Member struct{ Key, Text string }

// ParseObject splits valid JSON into members. Anything but an object has none.
func ParseObject(text string) (o Object) {
	eachValue(text, '{', func(key, value string) { o = append(o, Member{key, value}) })
	return o
}

// ParseArray splits valid JSON into elements. Anything but an array has none.
func ParseArray(text string) (elements []string) {
	eachValue(text, '[', func(_, value string) { elements = append(elements, value) })
	return elements
}

func eachValue(text string, opener byte, visit func(key, value string)) {
	if byteAt(text, 0) != opener {
		return
	}
	walk(text, 0, source.MaxJSONDepth, func(key string, start int) int {
		end := skipValue(text, start, source.MaxJSONDepth)
		visit(key, text[start:max(start, end)])
		return end
	})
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
			*o = make(Object, 0, 4) // which most never outgrow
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
	if byteAt(text, 0) == '"' && !strings.Contains(text, `\`) {
		return text[1 : len(text)-1]
	}
	return gjson.Parse(text).String()
}

// Quote returns a string's JSON.
func Quote(s string) string { return string(appendQuoted(make([]byte, 0, 64), s)) }

func appendQuoted(dst []byte, s string) []byte {
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			text, _ := json.Marshal(s) // a string always has an encoding
			return append(dst, text...)
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}
