// Chart draws how many times as fast meshexport is as its fastest peer, as an SVG image. It reads
// the rows of either benchmark command, or of both:
//
//	go run ./bench/cpu -parts conversion,posing -json rows.jsonl MODEL.glb...
//	go run ./bench/chart < rows.jsonl > docs/images/performance.svg
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"math"
	"os"
	"slices"

	"github.com/meshexport/meshexport/bench/internal/suite"
)

const (
	width, levelX, perDoubling = 820, 290, 58 // a bar starts at levelX, and runs left if we are slower
	rowHeight, barHeight       = 19, 13
	headingHeight              = 56

	// Each colour stands out from both white and near black, so the image needs no background.
	textColour, fasterColour, slowerColour = "#737d89", "#2f81f7", "#d1702f"
)

var headings = map[string]string{
	"conversion": "Conversion, as a whole process",
	"posing":     "Deforming on one core",
	"peers":      "Deforming on the GPU",
}

// contest is our first row for some work, and that of the fastest peer.
type contest struct{ ours, peer suite.Row }

func main() {
	log.SetFlags(0)
	contests, err := read(os.Stdin)
	if err == nil {
		_, err = os.Stdout.Write(draw(contests))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func read(r io.Reader) (contests []contest, err error) {
	for decoder := json.NewDecoder(r); decoder.More(); {
		var row suite.Row
		if err := decoder.Decode(&row); err != nil {
			return nil, err
		}
		last := len(contests) - 1
		isRival := last >= 0 && row.Part == contests[last].ours.Part && row.Model == contests[last].ours.Model
		switch {
		case row.Ours && !isRival:
			contests = append(contests, contest{ours: row})
		case !row.Ours && isRival && row.Seconds < cmp.Or(contests[last].peer.Seconds, math.Inf(1)):
			contests[last].peer = row
		}
	}
	if contests = slices.DeleteFunc(contests, func(c contest) bool { return c.peer.Seconds == 0 }); len(contests) == 0 {
		return nil, errors.New("no row has a peer")
	}
	return contests, nil
}

func draw(contests []contest) []byte {
	var body bytes.Buffer
	y := 0
	for len(contests) > 0 {
		count := 1
		for count < len(contests) && contests[count].ours.Part == contests[0].ours.Part {
			count++
		}
		drawPanel(&body, y+headingHeight, contests[:count])
		y, contests = y+headingHeight+count*rowHeight, contests[count:]
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12" fill="%s">
<title>Speed-up over the fastest peer</title>
%s</svg>
`, width, y+rowHeight/2, textColour, &body)
}

func drawPanel(w io.Writer, top int, contests []contest) {
	first := contests[0].ours
	text(w, 0, top-26, `font-size="14" font-weight="600"`, fmt.Sprintf("%s: speed-up over the fastest peer (%s)", headings[first.Part], first.Device))
	for doublings := range 7 {
		x := levelX + doublings*perDoubling
		text(w, x, top-7, `text-anchor="middle"`, fmt.Sprintf("%d×", 1<<doublings))
		fmt.Fprintf(w, `<path d="M%d %dv%d" stroke="%s" opacity="0.25"/>`+"\n", x, top-3, len(contests)*rowHeight, textColour)
	}
	for i, c := range contests {
		speedUp, y := c.peer.Seconds/c.ours.Seconds, top+i*rowHeight
		end, colour := levelX+int(perDoubling*math.Log2(speedUp)), fasterColour
		if speedUp < 1 {
			colour = slowerColour
		}
		text(w, 0, y+11, `text-anchor="start"`, c.ours.Model)
		fmt.Fprintf(w, `<rect x="%d" y="%d" width="%d" height="%d" rx="2" fill="%s"/>`+"\n", min(levelX, end), y, max(1, end-levelX, levelX-end), barHeight, colour)
		text(w, max(levelX, end)+6, y+11, `text-anchor="start"`, fmt.Sprintf("%.1f× %s", speedUp, c.peer.Method))
	}
}

func text(w io.Writer, x, y int, style, content string) {
	fmt.Fprintf(w, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, style, html.EscapeString(content))
}
