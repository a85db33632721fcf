package gltf

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// storage holds the buffers of the output.
type storage struct {
	// The source's buffers and views, less what has been cut from them.
	sourceBuffers []gltfdoc.Buffer
	sourceViews   []gltfdoc.View

	// added holds the views that follow the source's.
	added []addedView

	buffers []buffer

	// open is the buffer that takes the added views.
	open int
}

type addedView struct {
	data   []byte
	target target
}

// target says which kind of GPU buffer a view is for, in OpenGL's numbers.
type target uint16

const (
	noTarget     target = 0
	vertexTarget target = 34962
	indexTarget  target = 34963
)

func (v addedView) text(buffer, offset int) string {
	var json object
	json.Set("buffer", strconv.Itoa(buffer))
	json.Set("byteOffset", unlessZero(offset))
	json.Set("byteLength", strconv.Itoa(len(v.data)))
	json.Set("target", unlessZero(int(v.target)))
	return json.String()
}

// buffer is a buffer's JSON, and its bytes unless it is a placeholder.
type buffer struct {
	json object
	content
}

// place is where one of the document's buffers starts in the output.
type place struct{ buffer, offset int }

func holdsData(b gltfdoc.Buffer) bool { return b.Data != nil && !b.Fallback }

// addView returns the index, as JSON, of a view of data, which is not copied.
func (e *editor) addView(data []byte, target target) string {
	e.added = append(e.added, addedView{data, target})
	return strconv.Itoa(len(e.sourceViews) + len(e.added) - 1)
}

// placeViews keeps the source's buffers apart, except in a GLB file, which has room for one.
func (e *editor) placeViews() {
	e.open = slices.IndexFunc(e.sourceBuffers, holdsData)
	if e.packaging == binaryFile {
		e.moveViews(e.mergeBuffers())
	} else {
		e.moveViews(e.keepBuffers())
	}
	b := &e.buffers[e.open]
	for _, view := range e.added {
		b.pad(zeros)
		e.add(gltfdoc.BufferViews, view.text(e.open, b.add(view.data)))
	}
}

func (e *editor) keepBuffers() []place {
	places := make([]place, len(e.sourceBuffers))
	for i, source := range e.sourceBuffers {
		b := buffer{json: e.get(gltfdoc.Buffers, i)}
		b.add(source.Data)
		places[i].buffer, e.buffers = i, append(e.buffers, b)
	}
	if e.open == mesh.None {
		e.open, e.buffers = len(e.buffers), append(e.buffers, buffer{})
	}
	return places
}

func (e *editor) mergeBuffers() []place {
	places := make([]place, len(e.sourceBuffers))
	first := e.open
	e.open, e.buffers = 0, []buffer{{}}
	if first != mesh.None {
		e.buffers[0].json = e.get(gltfdoc.Buffers, first)
		e.buffers[0].add(e.sourceBuffers[first].Data)
	}
	for i, source := range e.sourceBuffers {
		if i == first {
			continue
		}
		own := buffer{json: e.get(gltfdoc.Buffers, i)}
		if source.Data == nil {
			places[i].buffer, e.buffers = len(e.buffers), append(e.buffers, own)
			continue
		}
		e.buffers[0].pad(zeros)
		places[i].offset = e.buffers[0].add(source.Data)
		if !source.Fallback && own.json.Get("extras")+own.json.Get("extensions") != "" {
			own.addText(zeros) // a token buffer, to carry them
			e.buffers = append(e.buffers, own)
		}
	}
	return places
}

// moveViews rewrites each of the source's views that has moved or shrunk.
func (e *editor) moveViews(places []place) {
	move := func(r *gltfdoc.Range) {
		to := places[r.Buffer]
		r.Buffer, r.ByteOffset = to.buffer, to.offset+r.ByteOffset
	}
	for i, now := range e.sourceViews {
		was := &e.doc.Views[i]
		if move(&now.Range); now.Compressed != nil {
			c := *now.Compressed
			move(&c.Range)
			if now.Compressed = &c; c == *was.Compressed {
				now.Compressed = was.Compressed
			}
		}
		if now != *was {
			e.put(gltfdoc.BufferViews, i, movedView(e.get(gltfdoc.BufferViews, i), was, &now))
		}
	}
}

func movedView(json object, was, now *gltfdoc.View) string {
	json.Set("buffer", strconv.Itoa(now.Buffer))
	json.Set("byteOffset", unlessZero(now.ByteOffset))
	json.Set("byteLength", strconv.Itoa(now.ByteLength))
	json.Set("byteStride", unlessZero(now.ByteStride))
	if c := now.Compressed; c != nil {
		json.Set("extensions."+c.Extension+".buffer", strconv.Itoa(c.Buffer))
		json.Set("extensions."+c.Extension+".byteOffset", strconv.Itoa(c.ByteOffset))
	} else if was.Compressed != nil {
		json.Set("extensions."+was.Compressed.Extension, "")
	}
	return json.String()
}

// writeBuffers writes the buffers' JSON, and returns a GLB file's binary chunk.
func (e *editor) writeBuffers() (chunk content) {
	if e.buffers[e.open].length == 0 {
		if e.open == len(e.buffers)-1 {
			e.buffers = e.buffers[:e.open]
		} else {
			e.buffers[e.open].addText(zeros) // later buffers need its index taken
		}
	}
	texts := make([]string, len(e.buffers))
	lostFallback := false
	for i, b := range e.buffers {
		uri := ""
		switch {
		case b.length == 0:
			lostFallback = lostFallback || b.json.Get("uri") != ""
		case e.packaging == binaryFile && i == 0:
			chunk = b.content
		case e.packaging == sideFiles:
			name := e.names.New("", ".bin")
			uri, e.side = uriText(name), append(e.side, sideFile{name, b.content})
		default:
			uri = `"data:application/octet-stream;base64,` + base64.StdEncoding.EncodeToString(bytes.Join(b.pieces, nil)) + `"`
		}
		b.json.Set("uri", uri)
		setIf(&b.json, b.length > 0, "byteLength", strconv.Itoa(b.length))
		texts[i] = b.json.String()
	}
	if e.edited[gltfdoc.Buffers] = texts; lostFallback {
		e.requireDecoding()
	}
	return chunk
}

// requireDecoding makes meshopt compression required, for want of a fallback buffer's file.
func (e *editor) requireDecoding() {
	if i := slices.IndexFunc(e.doc.Views, func(v gltfdoc.View) bool { return v.Compressed != nil }); i >= 0 {
		e.declare("extensionsRequired", e.doc.Views[i].Compressed.Extension)
	}
}
