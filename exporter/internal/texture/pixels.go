package texture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // for image.Decode, as are the others
	_ "image/png"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"

	"github.com/meshexport/meshexport/mesh"
)

// maxPixels is the size of the largest image that is decoded: 16,384 squared.
const maxPixels = 1 << 28

// Pixels decodes the images of some textures, any of which may be nil. The result is by image, and
// is nil for one that is not used, or is left out with a warning.
func Pixels(m *mesh.Model, textures []*mesh.Texture) (images []*image.NRGBA, warnings []string) {
	return load(m, textures, decodePixels)
}

func decode(data []byte) (image.Image, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("it is not a PNG, JPEG, WebP, BMP or TIFF image")
	case err != nil:
		return nil, err
	case size.Width == 0 || size.Height == 0 || int64(size.Width)*int64(size.Height) > maxPixels:
		return nil, fmt.Errorf("it has %d by %d pixels; from 1 to %d are read", size.Width, size.Height, maxPixels)
	}
	pixels, _, err := image.Decode(bytes.NewReader(data))
	if err == nil && format == "webp" {
		pixels = correctWebP(pixels)
	}
	return pixels, err
}

func decodePixels(data []byte) (*image.NRGBA, error) {
	decoded, err := decode(data)
	if pixels, ok := decoded.(*image.NRGBA); ok || err != nil {
		return pixels, err
	}
	if pixels, ok := decoded.(*image.RGBA); ok && pixels.Opaque() {
		return (*image.NRGBA)(pixels), nil
	}
	pixels := image.NewNRGBA(decoded.Bounds())
	switch decoded := decoded.(type) {
	case *image.Paletted:
		expandPalette(pixels, decoded)
	case *image.YCbCr, *image.Gray:
		// Drawing is quick only into RGBA, which is NRGBA where there is no transparency.
		draw.Draw((*image.RGBA)(pixels), pixels.Rect, decoded, pixels.Rect.Min, draw.Src)
	default:
		draw.Draw(pixels, pixels.Rect, decoded, pixels.Rect.Min, draw.Src)
	}
	return pixels, nil
}

// expandPalette is draw.Draw, which would convert a colour for each pixel.
func expandPalette(dst *image.NRGBA, source *image.Paletted) {
	var colors [256]color.NRGBA
	for i, c := range source.Palette[:min(len(colors), len(source.Palette))] {
		colors[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
	}
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		for x := dst.Rect.Min.X; x < dst.Rect.Max.X; x++ {
			dst.SetNRGBA(x, y, colors[source.ColorIndexAt(x, y)])
		}
	}
}
