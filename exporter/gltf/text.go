package gltf

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// The functions of this file return JSON, or "" for a member that is to be left out.

func nameText(name string) string {
	if name == "" {
		return ""
	}
	return gltfdoc.Quote(name)
}

func indexText(i int) string {
	if i == mesh.None {
		return ""
	}
	return strconv.Itoa(i)
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func indicesText(indices []int) string {
	return arrayText(indices, func(dst []byte, i int) []byte { return strconv.AppendInt(dst, int64(i), 10) })
}

func appendFloat(dst []byte, x float32) []byte {
	return strconv.AppendFloat(dst, float64(finite(x)), 'g', -1, 32)
}

func floatText(x float32) string { return string(appendFloat(nil, x)) }

func floatsText(numbers []float32) string { return arrayText(numbers, appendFloat) }

func namesText(names []string) string {
	return arrayText(names, func(dst []byte, name string) []byte { return append(dst, gltfdoc.Quote(name)...) })
}

func arrayText[T any](elements []T, appendText func([]byte, T) []byte) string {
	if len(elements) == 0 {
		return ""
	}
	text := append(make([]byte, 0, 64), '[')
	for _, element := range elements {
		text = append(appendText(text, element), ',')
	}
	text[len(text)-1] = ']'
	return string(text)
}

// unlessDefault leaves out a vector that equals glTF's default.
func unlessDefault(numbers []float32, standard ...float32) string {
	if slices.Equal(numbers, standard) {
		return ""
	}
	return floatsText(numbers)
}

func uriText(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.PathEscape(part), ":", "%3A")
	}
	return gltfdoc.Quote(strings.Join(parts, "/"))
}

// setIf sets a member if what it stands for has changed.
func setIf(o *object, changed bool, path, text string) {
	if changed {
		o.Set(path, text)
	}
}
