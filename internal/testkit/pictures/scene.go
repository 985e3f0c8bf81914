package pictures

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// Leaves returns discs that cover each other. With their sizes, the spectrum falls as a sharp photograph's does.
func Leaves(size image.Point, seed uint64) *image.NRGBA {
	picture, random := image.NewNRGBA(image.Rectangle{Max: size}), rand.New(rand.NewPCG(seed, 0))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	for range size.X * size.Y / 8 {
		r := min(1.2/math.Sqrt(1-random.Float64()), 50)
		x, y, grey := random.Float64()*float64(size.X), random.Float64()*float64(size.Y), 50+random.IntN(130)
		tone := [3]float64{float64(grey + random.IntN(40)), float64(grey + 20), float64(grey + random.IntN(40))}
		box := image.Rect(int(x-r)-1, int(y-r)-1, int(x+r)+2, int(y+r)+2).Intersect(picture.Rect)
		for i := range box.Dx() * box.Dy() {
			column, row := box.Min.X+i%box.Dx(), box.Min.Y+i/box.Dx()
			cover := min(max(2*(r-math.Hypot(float64(column)-x, float64(row)-y))+0.5, 0), 1)
			for c, level := range tone {
				at := &picture.Pix[picture.PixOffset(column, row)+c]
				*at = uint8(cover*level + (1-cover)*float64(*at) + 0.5)
			}
		}
	}
	return picture
}

// Compressed returns a picture's pixels after the standard library's JPEG, which subsamples the chroma.
func Compressed(tb testing.TB, picture image.Image, quality int) *image.NRGBA {
	tb.Helper()
	var file bytes.Buffer
	require.NoError(tb, jpeg.Encode(&file, picture, &jpeg.Options{Quality: quality}))
	decoded, err := jpeg.Decode(&file)
	require.NoError(tb, err)
	pixels := image.NewNRGBA(decoded.Bounds())
	draw.Draw(pixels, pixels.Rect, decoded, image.Point{}, draw.Src)
	return pixels
}

// Seascape returns a flat sky over a rough sea, which starts at a row.
func Seascape(size image.Point, horizon int) *image.NRGBA {
	picture, random := image.NewNRGBA(image.Rectangle{Max: size}), rand.New(rand.NewPCG(1, 0))
	for i := range size.X * size.Y {
		colour := color.NRGBA{170, 200, 240, 255}
		if glint := uint8(random.IntN(50)); i/size.X >= horizon {
			colour = color.NRGBA{10 + glint, 50 + glint, 70 + glint, 255}
		}
		picture.SetNRGBA(i%size.X, i/size.X, colour)
	}
	return picture
}
