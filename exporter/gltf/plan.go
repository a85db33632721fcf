package gltf

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/internal/gltfdoc"
)

// packaging says where buffers and images go.
type packaging int

const (
	binaryFile packaging = iota
	sideFiles
	dataURIs
)

// plan is a finished export that has not been written.
type plan struct {
	main     content
	side     []sideFile
	warnings []string
}

type sideFile struct {
	name string
	content
}

// content is a file in pieces, most of which are the source's or the model's own memory.
type content struct {
	pieces [][]byte
	length int
}

// add returns where the piece starts.
func (c *content) add(piece []byte) (offset int) {
	offset = c.length
	c.pieces, c.length = append(c.pieces, piece), c.length+len(piece)
	return offset
}

func (c *content) addText(pieces ...string) {
	for _, text := range pieces {
		c.add(gltfdoc.BytesOf(text))
	}
}

func (c *content) addAll(other content) {
	c.pieces, c.length = append(c.pieces, other.pieces...), c.length+other.length
}

// pad makes the length a multiple of 4, with the start of filler.
func (c *content) pad(filler string) {
	if n := -c.length & 3; n > 0 {
		c.addText(filler[:n])
	}
}

const zeros, spaces = "\x00\x00\x00", "   "

func (c *content) write(ctx context.Context, w io.Writer) error {
	for _, piece := range c.pieces {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) size() int64 {
	size := p.main.length
	for _, file := range p.side {
		size += file.length
	}
	return int64(size)
}

// write starts with the side files, so that nothing is written if the output refuses them.
func (p *plan) write(ctx context.Context, out exporter.Output) error {
	for _, file := range p.side {
		w, err := out.Create(file.name)
		if err != nil {
			return err
		}
		if err := file.write(ctx, w); err != nil {
			return err
		}
	}
	for _, warning := range p.warnings {
		out.Warn(warning)
	}
	return p.main.write(ctx, out)
}

func packGLB(text, data content) (glb content, err error) {
	text.pad(spaces)
	data.pad(zeros)
	length := gltfdoc.HeaderSize + gltfdoc.ChunkHeaderSize + text.length
	if data.length > 0 {
		length += gltfdoc.ChunkHeaderSize + data.length
	}
	if length > math.MaxUint32 {
		return glb, fmt.Errorf("the model takes %d bytes, and a GLB file holds at most 4 GiB; export gltf instead", length)
	}
	word := binary.LittleEndian.AppendUint32
	glb.add(word(word([]byte(gltfdoc.Magic), 2), uint32(length)))
	glb.add(append(word(nil, uint32(text.length)), gltfdoc.JSONChunk...))
	glb.addAll(text)
	if data.length > 0 {
		glb.add(append(word(nil, uint32(data.length)), gltfdoc.BinaryChunk...))
		glb.addAll(data)
	}
	return glb, nil
}
