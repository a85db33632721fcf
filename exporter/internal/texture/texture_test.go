package texture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/mesh"
)

func TestImagesBecomePNGOrJPEGByContent(t *testing.T) {
	teal, pixel := color.RGBA{0, 128, 128, 255}, image.NewRGBA(image.Rect(0, 0, 1, 1))
	pixel.Set(0, 0, teal)
	var bitmap bytes.Buffer
	if err := bmp.Encode(&bitmap, pixel); err != nil {
		t.Fatal(err)
	}
	holding := func(uri, data string) mesh.Image {
		return mesh.Image{URI: uri, Read: func() ([]byte, error) { return []byte(data), nil }}
	}
	m := &mesh.Model{Images: []mesh.Image{
		holding("maps/wood.png", "\xff\xd8 really a JPEG"), holding("wood.BMP", bitmap.String()), holding("", "\xabKTX 20"), {},
	}}
	set := NewSet(m, []*mesh.Texture{{Image: 0}, {Image: 1}, nil, {Image: 2}, {Image: 3}, {Image: 0}}, exporter.NewSideNames("chair.obj"))
	for i, want := range []string{"chair_wood.jpg", "chair_wood.png", "", "", "chair_wood.jpg"} {
		if got := set.Name(&mesh.Texture{Image: i % len(m.Images)}); got != want {
			t.Errorf("image %d is %q, want %q", i, got, want)
		}
	}

	var out exporter.Memory
	if err := set.Write(&out); err != nil || len(out.Side) != 2 || len(out.Warnings) != 2 {
		t.Fatalf("wrote %d files and warned %q: %v", len(out.Side), out.Warnings, err)
	}
	if converted, err := png.Decode(out.Side["chair_wood.png"]); err != nil || converted.At(0, 0) != teal {
		t.Errorf("the bitmap became %v: %v", converted, err)
	}
}

func TestLossyWebPKeepsItsContrast(t *testing.T) {
	// libwebp encoded each from one colour, and decodes it as the one given.
	for text, want := range map[string]color.NRGBA{
		"UklGRkQAAABXRUJQVlA4IDgAAABQAgCdASoCAAIAAAAAJaACdLoB+AH6AfwAB5AA/v7I9P/87kdmKDz/zuV//p0tNaqSrX/6cSAAAA==":                                         {241, 30, 10, 255},
		"UklGRmQAAABXRUJQVlA4WAoAAAAQAAAAAQAAAQAAQUxQSAUAAAAAAwMDAwBWUDggOAAAAFACAJ0BKgIAAgAAAAAloAJ0ugH4AfoB/AAHkAD+/sj0//zuR2YoPP/O5X/+nS01qpKtf/pxIAAA": {241, 30, 10, 3},
	} {
		m := &mesh.Model{Images: []mesh.Image{{Read: func() ([]byte, error) { return base64.StdEncoding.DecodeString(text) }}}}
		file, err := png.Decode(bytes.NewReader(NewSet(m, []*mesh.Texture{{}}, exporter.NewSideNames("")).Files[0].Data))
		if err != nil {
			t.Fatal(err)
		}
		got := color.NRGBAModel.Convert(file.At(1, 1)).(color.NRGBA)
		near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 2 }
		if !near(got.R, want.R) || !near(got.G, want.G) || !near(got.B, want.B) || got.A != want.A {
			t.Errorf("the pixel is %v, want %v", got, want)
		}
	}
}
