package gltfdoc

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/internal/source"
)

func FuzzSplitAgreesWithTheStandardLibrary(f *testing.F) {
	const sample = ` "nodes" : [ 0, -1.5e+3, 10E2, true, false, null, {}, [ ] , "]" ] , "é\u00e9\n\"": "a string\\"} `
	for i := range len(sample) {
		f.Add(sample[:i])
		for _, other := range []string{"", "\x1f", "0", ",", `"`, `\`, "]", "}"} {
			f.Add(sample[:i] + other + sample[i+1:])
		}
	}
	f.Add(sample + `{"asset":`)
	f.Add(sample + `[1,`)
	f.Fuzz(func(t *testing.T, members string) {
		text, doc := `{"asset":{"version":"2.0"},`+members, &Document{}
		err := doc.split(source.FromBytes("a.gltf", []byte(text), "", nil), text)
		var want map[string]json.RawMessage
		wantErr := json.Unmarshal([]byte(text), &want)
		if (wantErr != nil) != (err != nil && strings.Contains(err.Error(), "its JSON")) {
			t.Fatalf("%q: got %v, want %v", text, err, wantErr)
		}
		var nodes []json.RawMessage
		if err != nil || json.Unmarshal(want["nodes"], &nodes) != nil || len(nodes) == 0 {
			return
		}
		if doc.Root.Get("nodes") != string(want["nodes"]) ||
			!slices.EqualFunc(doc.Lists[Nodes], nodes, func(a string, b json.RawMessage) bool { return a == string(b) }) {
			t.Errorf("%q: the nodes are %q, in %q", text, doc.Lists[Nodes], doc.Root.Get("nodes"))
		}
	})
}

func TestNumbersAreFoundAtAnyDepth(t *testing.T) {
	const text = `{"index": 1, "a": [{"index": 2.0}, 3, "4"], "b": {"index": {"index": 5}}}`
	for key, want := range map[string][]int{"index": {1, 2, 5}, "": {1, 2, 3, 5}} {
		if got := Numbers(text, key); !slices.Equal(got, want) {
			t.Errorf("key %q: got %v, want %v", key, got, want)
		}
	}
}

func TestQuoteRoundTrips(t *testing.T) {
	for _, name := range []string{"", "plain", `a"b\c`, "é\x00\n\u2028"} {
		var again string
		if err := json.Unmarshal([]byte(Quote(name)), &again); err != nil || again != name {
			t.Errorf("%q is quoted as %s: %v", name, Quote(name), err)
		}
	}
}
