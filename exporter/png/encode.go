package png

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/meshexport/meshexport/exporter"
)

// encode writes a picture as a PNG. Package image/png cannot add the signature, and takes as long to
// choose each row's filter as the picture takes to draw.
func encode(w io.Writer, picture []byte) error {
	const bitDepth, trueColor = 8, 2
	pixels, err := compress(picture)
	if err != nil {
		return err
	}
	size := binary.BigEndian.AppendUint32(nil, side)
	file := []byte("\x89PNG\r\n\x1a\n")
	file = appendChunk(file, "IHDR", append(bytes.Repeat(size, 2), bitDepth, trueColor, 0, 0, 0))
	file = appendChunk(file, "tEXt", []byte("Software\x00"+exporter.Signature()))
	file = appendChunk(file, "IDAT", pixels)
	_, err = w.Write(appendChunk(file, "IEND", nil))
	return err
}

// compress deflates each row's difference from the one above.
func compress(picture []byte) ([]byte, error) {
	const filterUp = 2
	var compressed bytes.Buffer
	deflater, err := zlib.NewWriterLevel(&compressed, zlib.BestSpeed)
	if err != nil {
		return nil, err
	}
	filtered, above := [1 + rowBytes]byte{filterUp}, new([rowBytes]byte)
	for y := range side {
		row := (*[rowBytes]byte)(picture[y*rowBytes:])
		for i := range row {
			filtered[1+i] = row[i] - above[i]
		}
		if _, err := deflater.Write(filtered[:]); err != nil {
			return nil, err
		}
		above = row
	}
	err = deflater.Close()
	return compressed.Bytes(), err
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
