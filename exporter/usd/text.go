package usd

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/exporter/internal/stream"
	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/mesh"
)

// layer spells usda syntax.
type layer struct {
	stream.File
	depth int
}

// indent stops at some depth, or a long chain's size would be quadratic.
func (l *layer) indent() string {
	const spaces = "                                                "
	return spaces[:min(len(spaces), 4*l.depth)]
}

// line writes pieces of text as one line.
func (l *layer) line(pieces ...string) {
	l.Print(l.indent())
	l.Print(pieces...)
	l.Print("\n")
}

// set writes a property, or a piece of metadata, with its value.
func (l *layer) set(declaration, value string) { l.Print(l.indent(), declaration, " = ", value, "\n") }

// open begins a prim, such as a "def Mesh", which close ends. Its metadata may be empty.
func (l *layer) open(kind string, name primName, metadata string) {
	renamed := name.source != "" && name.source != name.id
	l.Print(l.indent(), kind, ` "`, name.id, `"`)
	if metadata != "" || renamed {
		l.Print(" (\n")
		l.depth++
		if metadata != "" {
			l.line(metadata)
		}
		if renamed {
			l.set("displayName", quote(name.source))
		}
		l.depth--
		l.Print(l.indent(), ")")
	}
	l.Print("\n", l.indent(), "{\n")
	l.depth++
}

func (l *layer) close() {
	l.depth--
	l.line("}")
}

// array writes an attribute whose value is count elements, each of about width numbers.
// An element may be several values with commas between them.
func (l *layer) array(declaration string, count, width int, element func(dst []byte, i int) []byte, metadata ...string) {
	l.Print(l.indent(), declaration, " = [")
	l.Rows(count, width, func(dst []byte, from, to int) []byte { return appendList(dst, from, to, element) })
	if len(metadata) > 0 {
		l.Print("] (", strings.Join(metadata, "; "), ")\n")
	} else {
		l.Print("]\n")
	}
}

func (l *layer) vectors(declaration string, values []mesh.Vec3, metadata ...string) {
	l.array(declaration, len(values), 3, func(dst []byte, i int) []byte { return appendTuple(dst, values[i][:]) }, metadata...)
}

func (l *layer) integers(declaration string, values []uint32) {
	l.array(declaration, len(values), 1, func(dst []byte, i int) []byte { return decimal.Int(dst, int(values[i])) })
}

// tokens writes a list of identifiers, which need no escapes.
func (l *layer) tokens(declaration string, values []string) {
	l.line(declaration, ` = ["`, strings.Join(values, `","`), `"]`)
}

// appendList appends part of a list, with a comma before each element but the list's first.
func appendList(dst []byte, from, to int, element func(dst []byte, i int) []byte) []byte {
	for i := from; i < to; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = element(dst, i)
	}
	return dst
}

func appendTuple(dst []byte, numbers []float32) []byte {
	return append(decimal.Floats(append(dst, '('), numbers, ','), ')')
}

func tuple(numbers ...float32) string { return string(appendTuple(make([]byte, 0, 160), numbers)) }

func number(x float32) string { return string(decimal.Float(nil, x)) }

// appendMatrix appends a matrix4d. USD's vectors are rows, so its rows are our columns.
func appendMatrix(dst []byte, m mesh.Mat4) []byte {
	dst = appendList(append(dst, '('), 0, 4, func(dst []byte, column int) []byte { return appendTuple(dst, m[4*column:][:4]) })
	return append(dst, ')')
}

func matrix(a mesh.Affine) string { return string(appendMatrix(make([]byte, 0, 384), a.Mat4())) }

// quote makes a string literal of any text.
func quote(text string) string {
	quoted := append(make([]byte, 0, 64), '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case r == 0:
			quoted = append(quoted, ' ')
		case r < unicode.MaxASCII+1 && unicode.IsControl(r):
			quoted = fmt.Appendf(quoted, `\%03o`, r)
		default:
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(append(quoted, '"'))
}

// primName is a prim's identifier, and the text that it was made from.
type primName struct{ id, source string }

// newName makes an identifier that is new in a scope, from the source or else the fallback.
// It is ASCII, as many readers require.
func newName(scope unique.Names, source, fallback string) primName {
	id := strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, source)
	if strings.Trim(id, "_") == "" {
		id = fallback
	} else if unicode.IsDigit(rune(id[0])) {
		id = "_" + id
	}
	return primName{scope.Take(id, ""), source}
}
