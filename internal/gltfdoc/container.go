package gltfdoc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/meshexport/meshexport/internal/source"
)

// The layout of a GLB file: a header, then chunks, each after its length and type.
const (
	Magic           = "glTF"
	JSONChunk       = "JSON"
	BinaryChunk     = "BIN\x00"
	HeaderSize      = 12
	ChunkHeaderSize = 8
)

// splitFile returns a file's JSON and, if it is a GLB file that has one, its binary chunk.
func splitFile(data []byte) (text string, chunk []byte, err error) {
	if bytes.HasPrefix(data, []byte(Magic)) {
		if data, chunk, err = splitGLB(data); err != nil {
			return "", nil, err
		}
	}
	data = bytes.TrimRight(source.Text(data), "\x00") // some writers pad with zeros
	return stringOf(data), chunk, nil
}

func splitGLB(data []byte) (text, chunk []byte, err error) {
	if len(data) < HeaderSize {
		return nil, nil, fmt.Errorf("it is truncated: it has %d bytes, less than a GLB header", len(data))
	}
	version, length := binary.LittleEndian.Uint32(data[4:]), int(binary.LittleEndian.Uint32(data[8:]))
	switch {
	case version == 1:
		return nil, nil, errVersion1
	case version != 2:
		return nil, nil, fmt.Errorf("its GLB header has version %d, and only 2 is read", version)
	case length > len(data):
		return nil, nil, fmt.Errorf("it is truncated: its header says %d bytes, but it has %d", length, len(data))
	}
	// Chunks are measured against the file, since some writers leave padding out of the length.
	for at := HeaderSize; at+ChunkHeaderSize <= len(data) && chunk == nil && (text == nil || at < length); {
		size, kind := int(binary.LittleEndian.Uint32(data[at:])), string(data[at+4:at+ChunkHeaderSize])
		at += ChunkHeaderSize
		switch {
		case text == nil && kind != JSONChunk:
			return nil, nil, fmt.Errorf("its first GLB chunk has type %q, not JSON", kind)
		case size > len(data)-at:
			return nil, nil, fmt.Errorf("it is truncated: its %q chunk should have %d bytes, but %d remain", strings.TrimRight(kind, "\x00"), size, len(data)-at)
		case text == nil:
			text = data[at : at+size]
		case kind == BinaryChunk:
			chunk = data[at : at+size]
		}
		at += size
	}
	if text == nil {
		return nil, nil, errors.New("it is truncated: it has a GLB header but no JSON")
	}
	return text, chunk, nil
}
