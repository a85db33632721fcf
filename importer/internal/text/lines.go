// Package text reads the lines, words and numbers of OBJ, MTL, PLY and STL files, without copying.
package text

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/internal/source"
)

// Lines reads part of a file line by line. A line ends at LF, CR or CRLF. A copy of a Lines
// resumes from the same place.
type Lines struct {
	data       []byte // from the start of the file to the end of the part
	start, end int    // of the current line, with its ending
	lf, cr     int    // where the next of each was last found
}

// NewLines returns the lines of data from an offset on.
func NewLines(data []byte, from int) Lines {
	return Lines{data: data, start: from, end: from, lf: -1, cr: -1}
}

// Head returns the first lines of a file, which may have a byte order mark, for telling its format.
func Head(data []byte) Lines { return NewLines(source.Text(data[:min(len(data), 64<<10)]), 0) }

// Next returns the next line that is not blank, trimmed, or an empty one at the end.
func (l *Lines) Next() Line {
	for l.end < len(l.data) {
		if l.lf < l.end {
			l.lf = l.find('\n')
		}
		if l.cr < l.end {
			l.cr = l.find('\r')
		}
		stop := min(l.lf, l.cr)
		l.start, l.end = l.end, min(stop+1, len(l.data))
		if l.lf == l.cr+1 {
			l.end = min(l.lf+1, len(l.data))
		}
		line := Line(l.data[l.start:stop])
		if len(line) > 0 && (line[0] <= ' ' || line[len(line)-1] <= ' ') {
			line = Trim(line)
		}
		if len(line) > 0 {
			return line
		}
	}
	return nil
}

// find returns the place of the next c, or the end.
func (l *Lines) find(c byte) int {
	if i := bytes.IndexByte(l.data[l.end:], c); i >= 0 {
		return l.end + i
	}
	return len(l.data)
}

// Mentions reports whether any of some characters is still to come. It is much faster than Next.
func (l *Lines) Mentions(characters string) bool {
	return slices.ContainsFunc([]byte(characters), func(c byte) bool { return l.find(c) < len(l.data) })
}

// Offset returns where the line after the current one starts.
func (l *Lines) Offset() int { return l.end }

// Wrap puts the number of the current line before an error.
func (l *Lines) Wrap(err error) error {
	before := l.data[:l.start]
	number := 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
	return fmt.Errorf("line %d: %w", number, err)
}

// partSize is large enough to hide the cost of a part, and small enough to stay in the cache.
const partSize = 1 << 18

// Parts divides data for parsing in parallel. Each part but the last ends with a line that
// isLast accepts.
func Parts(data []byte, isLast func(Line) bool) (parts []Lines) {
	for from := 0; from < len(data); {
		to := len(data)
		if from+partSize < len(data) {
			to = partEnd(data, from+partSize, isLast)
		}
		parts, from = append(parts, NewLines(data[:to], from)), to
	}
	return parts
}

// partEnd scans byte by byte, since a Lines may look to the end of the file for a line ending of
// a kind that is not there.
func partEnd(data []byte, at int, isLast func(Line) bool) int {
	for whole := false; ; whole = true {
		length := bytes.IndexAny(data[at:], "\r\n")
		if length < 0 {
			return len(data)
		}
		line := Trim(data[at : at+length])
		if at += length + 1; whole && len(line) > 0 && isLast(line) {
			return at
		}
	}
}

// Line is what is left of a line. It never starts or ends with a blank, which is a space or any
// control character. Its methods take from its front.
type Line []byte

// Trim returns b without blanks at either end.
func Trim(b []byte) Line {
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return Line(b).From(0)
}

// From returns the line from its first character, at or after i, that is not blank.
func (l Line) From(i int) Line {
	for i < len(l) && l[i] <= ' ' {
		i++
	}
	return l[i:]
}

// Word takes the next word, which is empty at the end of the line.
func (l *Line) Word() []byte {
	line, n := *l, 0
	for n < len(line) && line[n] > ' ' {
		n++
	}
	*l = line.From(n)
	return line[:n]
}

// Keyword takes the next word, in lower case.
func (l *Line) Keyword() []byte {
	word := l.Word()
	for _, c := range word {
		if 'A' <= c && c <= 'Z' {
			return bytes.ToLower(word)
		}
	}
	return word
}

// Name returns the whole line, less any quotes round it. It keeps bytes that are not UTF-8, which
// may be all that tells two names apart.
func (l Line) Name() string {
	if len(l) >= 2 && l[0] == '"' && bytes.IndexByte(l[1:], '"') == len(l)-2 {
		l = l[1 : len(l)-1]
	}
	return string(l)
}
