// Package gltfdoc holds a glTF file as it was written: its JSON as text, and its buffers as bytes.
// The importer reads a model out of a [Document], and the exporter writes what changed back into it.
//
// The JSON is not unmarshalled, because that rounds the numbers in extras, takes null for index 0,
// and costs more than the rest of a conversion. One pass checks and splits it, a [Decoder] reads the
// long lists in a second, and gjson looks up the odd member. Buffers are read in the machine's byte
// order, which must be little-endian.
package gltfdoc

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// Document is a parsed file whose buffers, views and accessors have been checked against each
// other. It is the Source of an imported model, and is never changed once the import has ended.
type Document struct {
	// Root holds the top-level members, and Lists the text of each element of the standard arrays.
	Root  Object
	Lists [listCount][]string

	Buffers   []Buffer
	Views     []View
	Accessors []Accessor

	// ImageViews holds the view that each image is in, or mesh.None.
	ImageViews []int

	// Imported is the model as the importer returned it.
	Imported *Snapshot

	// ChannelSources[a][c] is the channel of animation a that became channel c of clip a.
	ChannelSources [][]int
}

// Parse reads a .gltf or .glb file, and its buffers.
func Parse(f *source.File) (*Document, error) {
	text, chunk, err := splitFile(f.Data)
	if err != nil {
		return nil, err
	}
	doc := &Document{}
	if err := doc.split(f, text); err != nil {
		return nil, err
	}
	if err := doc.checkRequiredExtensions(); err != nil {
		return nil, err
	}
	d := &Decoder{Document: doc}
	doc.Buffers = Decode(d, Buffers, func(d *Decoder, i int) Buffer { return d.buffer(f, i == 0, chunk) })
	doc.ImageViews = Decode(d, Images, doc.imageView)
	doc.Views = DecodeInParallel(d, BufferViews, (*Decoder).view)
	if doc.Accessors = DecodeInParallel(d, Accessors, (*Decoder).accessor); d.Failed() {
		return nil, d.Err()
	}
	for i := range doc.Accessors {
		if err := doc.checkAccessor(&doc.Accessors[i]); err != nil {
			return nil, fmt.Errorf("accessor %d: %w", i, err)
		}
	}
	return doc, nil
}

func (doc *Document) imageView(_ *Decoder, image int) int {
	if view, ok := doc.Lookup(ParseObject(doc.Lists[Images][image]).Get("bufferView"), BufferViews); ok {
		return view
	}
	return mesh.None
}

func checkVersion(asset string) error {
	version, least := gjson.Get(asset, "version"), gjson.Get(asset, "minVersion")
	switch {
	case version.Type == gjson.Null:
		return errors.New("it is JSON but not glTF: it has no asset.version")
	case int(version.Float()) == 1:
		return errVersion1
	case int(version.Float()) != 2:
		return fmt.Errorf("its asset.version is %.20q, and only glTF 2.0 is read", version.String())
	case least.Float() > 2:
		return fmt.Errorf("its asset.minVersion is %.20q, and only glTF 2.0 is read", least.String())
	}
	return nil
}

var errVersion1 = errors.New("it is glTF 1.0, and only 2.0 is read; convert it with gltf-pipeline, or export it again")
