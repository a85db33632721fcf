package cheader

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// escapes lists the printable ASCII that a string literal cannot hold as it is, with tabs and ends
// of lines. "??" would start a trigraph. The backslash comes first, since the others add more.
var escapes = [...]struct {
	char    byte
	escaped string
}{{'\\', `\\`}, {'"', `\"`}, {'?', `\?`}, {'\t', `\t`}, {'\n', `\n`}}

func escape(text []byte) []byte {
	for _, e := range escapes {
		if bytes.IndexByte(text, e.char) >= 0 {
			text = bytes.ReplaceAll(text, []byte{e.char}, []byte(e.escaped))
		}
	}
	return text
}

// quote returns any text as a string literal.
func quote(text string) string {
	literal := []byte{'"'}
	for _, c := range escape([]byte(text)) {
		if c < ' ' || c > '~' {
			literal = fmt.Appendf(literal, `\%03o`, c)
		} else {
			literal = append(literal, c)
		}
	}
	return string(literal) + `"`
}

// comment makes text safe on one line of a comment.
func comment(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= unicode.MaxASCII || strings.ContainsRune(`*?\`, r) {
			return ' '
		}
		return r
	}, text)
}

func floatLiteral(value float32) string {
	return strconv.FormatFloat(float64(value), 'e', -1, 32) + "f"
}

// pieceBytes keeps a piece's line under the 4,095 characters that C99 promises, even if each byte is escaped.
const pieceBytes = 2040

// pieceWriter writes a module's text, which is ASCII, as the elements of an array of string literals, one on each line.
type pieceWriter struct {
	out   io.Writer
	lines []byte
}

func (w *pieceWriter) Write(text []byte) (int, error) {
	w.lines = w.lines[:0]
	for piece := range slices.Chunk(text, pieceBytes) {
		w.lines = append(w.lines, '"')
		w.lines = append(w.lines, escape(piece)...)
		w.lines = append(w.lines, "\",\n"...)
	}
	if _, err := w.out.Write(w.lines); err != nil {
		return 0, err
	}
	return len(text), nil
}
