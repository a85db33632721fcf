package gltfdoc

import (
	"strings"

	"github.com/go-faster/jx"
	"github.com/tidwall/gjson"
)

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

// Unquote returns the string that JSON spells. Any other value is no fault, and gives its spelling.
func Unquote(text string) string {
	if strings.HasPrefix(text, `"`) && !strings.Contains(text, `\`) {
		return text[1 : len(text)-1]
	}
	return gjson.Parse(text).String()
}
