package gltfdoc

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzSyntaxAgreesWithTheStandardLibrary(f *testing.F) {
	const sample = ` {"a" : [0, -1.5e+3, 10E2, true, false, null, {}, [ ]], "é\u00e9\n\"": "a string of some length\\"} `
	for i := range len(sample) {
		f.Add(sample[:i])
		for _, other := range []string{"", "\x1f", "\xff", "0", ",", `"`, `\`, "]", "}"} {
			f.Add(sample[:i] + other + sample[i+1:])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		const standardDepth = 10000
		got := skipSpace(text, skipValue(text, skipSpace(text, 0), standardDepth)) == len(text)
		if want := json.Valid([]byte(text)); got != want {
			t.Errorf("%q: valid is %t, want %t", text, got, want)
		}
		var again string
		if err := json.Unmarshal([]byte(Quote(text)), &again); err != nil || again != strings.Map(func(r rune) rune { return r }, text) {
			t.Errorf("%q is quoted as %s: %v", text, Quote(text), err)
		}
	})
}
