package gltfdoc

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/tidwall/gjson"
)

// The functions of this file check JSON's syntax as they pass over it. Each takes the place where
// something starts in a text, and returns where it ends, or else one of these.
const (
	malformed = -1
	tooDeep   = -2
)

// byteAt returns 0 outside the text.
func byteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func skipSpace(text string, i int) int {
	for uint(i) < uint(len(text)) && text[i] <= ' ' && (text[i] == ' ' || text[i] == '\n' || text[i] == '\t' || text[i] == '\r') {
		i++
	}
	return i
}

// skipValue passes a value in which arrays and objects nest at most depth deep.
func skipValue(text string, i, depth int) int {
	switch byteAt(text, i) {
	case '"':
		end, _ := skipString(text, i)
		return end
	case '{', '[':
		return walk(text, i, depth, nil)
	case 't':
		return skipWord(text, i, "true")
	case 'f':
		return skipWord(text, i, "false")
	case 'n':
		return skipWord(text, i, "null")
	}
	return skipNumber(text, i)
}

// walk passes an object or an array. If visit is not nil, that passes each value in it, and is
// given an empty key in an array.
func walk(text string, i, depth int, visit func(key string, start int) (end int)) int {
	if depth == 0 {
		return tooDeep
	}
	closer := text[i] + ('}' - '{') // or the same step from '[' to ']'
	if i = skipSpace(text, i+1); byteAt(text, i) == closer {
		return i + 1
	}
	for {
		key := ""
		if closer == '}' {
			end, escaped := skipString(text, i)
			colon := skipSpace(text, end)
			if byteAt(text, colon) != ':' {
				return malformed
			}
			if key = text[i+1 : end-1]; escaped {
				key = gjson.Parse(text[i:end]).Str
			}
			i = skipSpace(text, colon+1)
		}
		if visit != nil {
			i = visit(key, i)
		} else {
			i = skipValue(text, i, depth-1)
		}
		switch i = skipSpace(text, i); byteAt(text, i) {
		case ',':
			i = skipSpace(text, i+1)
		case closer:
			return i + 1
		default:
			return min(i, malformed)
		}
	}
}

func skipWord(text string, i int, word string) int {
	if !strings.HasPrefix(text[i:], word) {
		return malformed
	}
	return i + len(word)
}

func skipNumber(text string, i int) int {
	if byteAt(text, i) == '-' {
		i++
	}
	if byteAt(text, i) == '0' {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if byteAt(text, i) == '.' {
		i = skipDigits(text, i+1)
	}
	if c := byteAt(text, i); c == 'e' || c == 'E' {
		if c = byteAt(text, i+1); c == '+' || c == '-' {
			i++
		}
		i = skipDigits(text, i+1)
	}
	return i
}

// skipDigits passes one digit or more.
func skipDigits(text string, start int) int {
	i := start
	for uint(i) < uint(len(text)) && text[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return malformed
	}
	return i
}

// skipString also reports whether the string has an escape.
func skipString(text string, i int) (end int, escaped bool) {
	if byteAt(text, i) != '"' {
		return malformed, false
	}
	for i++; uint(i) < uint(len(text)); {
		if i+8 <= len(text) {
			marks := markSpecial(binary.LittleEndian.Uint64([]byte(text[i : i+8])))
			if marks == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(marks) / 8
		}
		switch c := text[i]; {
		case c == '"':
			return i + 1, escaped
		case c == '\\':
			i, escaped = skipEscape(text, i), true
		case c < ' ':
			return malformed, false
		default:
			i++
		}
	}
	return malformed, false
}

// markSpecial sets the top bit of the first of eight bytes that is a quote, a backslash or a control
// character, and of none before it.
func markSpecial(word uint64) uint64 {
	const each = 0x0101010101010101
	quotes, backslashes := word^('"'*each), word^('\\'*each) // in which those bytes are zero
	borrows := (quotes - each) | (backslashes - each) | (word - ' '*each)
	return borrows &^ word & (0x80 * each)
}

func skipEscape(text string, i int) int {
	switch c := byteAt(text, i+1); {
	case strings.IndexByte(`"\/bfnrt`, c) >= 0:
		return i + 2
	case c == 'u' && i+6 <= len(text) && strings.Trim(text[i+2:i+6], "0123456789abcdefABCDEF") == "":
		return i + 6
	}
	return malformed
}
