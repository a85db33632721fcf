package texture

import (
	"bytes"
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
