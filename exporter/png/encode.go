package png

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"slices"

	"github.com/meshexport/meshexport/exporter"
)

// encode writes a picture as a PNG, with our signature after its header.
func encode(w io.Writer, picture *image.RGBA) error {
	const headerEnd = 33
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture); err != nil {
		return err
	}
	_, err := w.Write(slices.Insert(file.Bytes(), headerEnd, textChunk("Software", exporter.Signature())...))
	return err
}

func textChunk(key, value string) []byte {
	const kind = "tEXt"
	body := []byte(kind + key + "\x00" + value)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body)-len(kind))), body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))
}
