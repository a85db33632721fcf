package main

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestEachBarIsAgainstTheFastestPeer(t *testing.T) {
	contests, err := read(strings.NewReader(`
		{"part":"peers","model":"a<b","method":"writing alone","seconds":1}
		{"part":"peers","model":"a<b","method":"deform","ours":true,"seconds":2}
		{"part":"peers","model":"a<b","method":"animate","ours":true,"seconds":3}
		{"part":"peers","model":"a<b","method":"slow","seconds":20}
		{"part":"peers","model":"a<b","method":"fast","seconds":5}
		{"part":"peers","model":"a<b","method":"middling","seconds":9}
		{"part":"matrix","model":"alone","method":"deform","ours":true,"seconds":2}`))
	if err != nil {
		t.Fatal(err)
	}
	var image struct {
		Text []string   `xml:"text"`
		Bars []struct{} `xml:"rect"`
	}
	if err := xml.Unmarshal(draw(contests), &image); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(image.Text[len(image.Text)-2:], ": "); got != "a<b: 2.5× fast" || len(image.Bars) != 1 {
		t.Errorf("got %d bars, the last of them %q", len(image.Bars), got)
	}
}
