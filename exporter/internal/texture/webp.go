package texture

import (
	"image"
	"image/draw"

	_ "golang.org/x/image/webp" // for image.Decode
)

// correctWebP returns the true colours of a decoded WebP image. A lossy one has the range of video,
// where black is 16 and white is 235, but the decoder gives it as if it had the full range of a JPEG.
func correctWebP(decoded image.Image) image.Image {
	switch lossy := decoded.(type) {
	case *image.YCbCr:
		return fromVideoRange(lossy)
	case *image.NYCbCrA:
		pixels := fromVideoRange(&lossy.YCbCr)
		for y := range pixels.Rect.Dy() {
			for x := range pixels.Rect.Dx() {
				pixels.Pix[pixels.PixOffset(x, y)+3] = lossy.A[lossy.AOffset(x, y)]
			}
		}
		return pixels
	}
	return decoded
}

func fromVideoRange(source *image.YCbCr) *image.NRGBA {
	stretch(source.Y, 16, 0, 219)
	stretch(source.Cb, 128, 128, 224)
	stretch(source.Cr, 128, 128, 224)
	pixels := image.NewRGBA(source.Rect)
	draw.Draw(pixels, pixels.Rect, source, image.Point{}, draw.Src)
	return (*image.NRGBA)(pixels)
}

// stretch scales a plane so that the value from becomes to, and span becomes 255.
func stretch(plane []uint8, from, to, span float64) {
	var table [256]uint8
	for i := range table {
		table[i] = uint8(max(0, min(255, to+(float64(i)-from)*255/span+0.5)))
	}
	for i, value := range plane {
		plane[i] = table[value]
	}
}
