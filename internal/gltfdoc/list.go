package gltfdoc

import (
	"cmp"
	"fmt"

	"github.com/meshexport/meshexport/internal/pages"
	"github.com/meshexport/meshexport/internal/parallel"
)

// List is one of the standard top-level arrays.
type List uint8

// The lists. Those before Cameras place and shape vertices, and the rest only decide how they look.
const (
	Accessors List = iota
	Animations
	Buffers
	BufferViews
	Meshes
	Nodes
	Scenes
	Skins
	Cameras
	Images
	Materials
	Samplers
	Textures
	listCount
)

var listNames = [listCount]string{
	"accessors", "animations", "buffers", "bufferViews", "meshes", "nodes", "scenes", "skins",
	"cameras", "images", "materials", "samplers", "textures",
}

// String returns the list's key.
func (l List) String() string { return listNames[l] }

// pieceSize is the least JSON, in bytes, that repays another goroutine.
const pieceSize = 64 << 10

// Decode decodes each element of a top-level array. It gives decode d, at the element, and its index.
func Decode[T any](d *Decoder, list List, decode func(*Decoder, int) T) []T {
	if len(d.Lists[list]) == 0 || d.Failed() {
		return nil
	}
	decoded := pages.Make[T](len(d.Lists[list]))
	decodeRange(d, list, decoded, 0, len(decoded), decode)
	return decoded
}

// DecodeInParallel is [Decode] on every core, each with a Decoder of its own.
func DecodeInParallel[T any](d *Decoder, list List, decode func(*Decoder, int) T) []T {
	pieces := min(len(d.Lists[list]), len(d.Root.Get(list.String()))/pieceSize)
	if pieces < 2 || d.Failed() {
		return Decode(d, list, decode)
	}
	decoded, errs := pages.Make[T](len(d.Lists[list])), make([]error, pieces)
	parallel.For(pieces, func(piece int) {
		own := &Decoder{Document: d.Document}
		decodeRange(own, list, decoded, piece*len(decoded)/pieces, (piece+1)*len(decoded)/pieces, decode)
		errs[piece] = own.Err()
	})
	d.Check(cmp.Or(errs...))
	return decoded
}

func decodeRange[T any](d *Decoder, list List, decoded []T, start, end int, decode func(*Decoder, int) T) {
	texts := d.Lists[list]
	for i := start; i < end; i++ {
		d.start(texts[i])
		if decoded[i] = decode(d, i); d.Failed() {
			d.Locate(fmt.Sprintf("%s[%d]", list, i))
			return
		}
	}
}
