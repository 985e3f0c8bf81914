// Package pictures draws the pictures and masks that several packages' tests share.
package pictures

import (
	"image"
	"image/draw"
	"math/rand/v2"

	"github.com/fmps/fmps/internal/raster"
)

// Random returns a square of random colours and alpha.
func Random(side int, seed uint64) *image.NRGBA {
	picture, random := image.NewNRGBA(image.Rect(0, 0, side, side)), rand.New(rand.NewPCG(seed, 0))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(random.Uint32())
	}
	return picture
}

// Mask returns white rectangles on black.
func Mask(bounds image.Rectangle, holes ...image.Rectangle) *image.Gray {
	mask := image.NewGray(bounds)
	for _, hole := range holes {
		draw.Draw(mask, hole, image.White, image.Point{}, draw.Src)
	}
	return mask
}

// CentreHole returns a square mask whose hole has half its side.
func CentreHole(side int) *image.Gray {
	bounds := image.Rect(0, 0, side, side)
	return Mask(bounds, bounds.Inset(side/4))
}

// Noisy returns a copy with white noise added, which if grey is set is the same in every channel.
func Noisy(a *raster.Array, sigma float64, grey bool) *raster.Array {
	a, random := a.Clone(), rand.New(rand.NewPCG(1, 0))
	for i := range a.Values {
		if grey && i%(a.Shape[1]*a.Shape[2]) == 0 {
			random = rand.New(rand.NewPCG(1, 0))
		}
		a.Values[i] += float32(sigma * random.NormFloat64())
	}
	return a
}
