package raster

import (
	"image"
	"image/color"
)

// A Layout is how an image stores its pixels. The zero value is [image.NRGBA].
type Layout struct {
	Deep bool // 16 bits a channel
	Grey bool // one channel, with no alpha
}

// LayoutOf returns the smallest layout that holds every colour of the picture's model.
func LayoutOf(picture image.Image) Layout {
	switch picture.ColorModel() {
	case color.GrayModel:
		return Layout{Grey: true}
	case color.Gray16Model:
		return Layout{Deep: true, Grey: true}
	case color.RGBA64Model, color.NRGBA64Model:
		return Layout{Deep: true}
	default:
		return Layout{}
	}
}

// A Writer sets a pixel. A grey image takes the colour's green.
type Writer func(x, y int, c color.NRGBA64)

// New returns an empty image at the origin, and the function that sets its pixels.
func (l Layout) New(size image.Point) (image.Image, Writer) {
	bounds := image.Rectangle{Max: size}
	switch l {
	case Layout{Deep: true, Grey: true}:
		out := image.NewGray16(bounds)
		return out, func(x, y int, c color.NRGBA64) { out.SetGray16(x, y, color.Gray16{c.G}) }
	case Layout{Grey: true}:
		out := image.NewGray(bounds)
		return out, func(x, y int, c color.NRGBA64) { out.SetGray(x, y, color.Gray{Narrow(c).G}) }
	case Layout{Deep: true}:
		out := image.NewNRGBA64(bounds)
		return out, out.SetNRGBA64
	default:
		out := image.NewNRGBA(bounds)
		return out, func(x, y int, c color.NRGBA64) { out.SetNRGBA(x, y, Narrow(c)) }
	}
}

// Draw returns a new image at the origin, with the pixels that a function gives.
func (l Layout) Draw(size image.Point, at Reader) image.Image {
	out, set := l.New(size)
	for y := range size.Y {
		for x := range size.X {
			set(x, y, at(x, y))
		}
	}
	return out
}

// Copy is [Layout.New] with the pixels of an area, which counts from the picture's corner.
func (l Layout) Copy(picture image.Image, area image.Rectangle) (image.Image, Writer) {
	out, set := l.New(area.Size())
	from, fromNRGBA := picture.(*image.NRGBA)
	into, intoNRGBA := out.(*image.NRGBA)
	at := ReaderOf(picture)
	for y := range area.Dy() {
		if fromNRGBA && intoNRGBA {
			copy(into.Pix[y*into.Stride:][:into.Stride], from.Pix[(area.Min.Y+y)*from.Stride+4*area.Min.X:])
			continue
		}
		for x := range area.Dx() {
			set(x, y, at(area.Min.X+x, area.Min.Y+y))
		}
	}
	return out, set
}

// NRGBA returns a copy in 8 bits, at the origin.
func NRGBA(picture image.Image) *image.NRGBA {
	out, _ := Layout{}.Copy(picture, image.Rectangle{Max: picture.Bounds().Size()})
	return out.(*image.NRGBA)
}
