package fmps

import (
	"image"
	"image/color"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// A hole says, row by row, which pixels are to be filled.
type hole []bool

// Hole reads a mask as [Inpaint] does. The result is white in the hole, and transparent elsewhere.
func Hole(mask image.Image) (_ *image.NRGBA, err error) {
	defer graph.Catch(&err)
	result := image.NewNRGBA(image.Rectangle{Max: sizeOf("mask", mask)})
	for i, missing := range holeOf(mask) {
		if missing {
			copy(result.Pix[4*i:], "\xff\xff\xff\xff")
		}
	}
	return result, nil
}

// holeOf reads a mask in any of the forms that people save.
func holeOf(mask image.Image) hole {
	h := make(hole, 0, mask.Bounds().Dx()*mask.Bounds().Dy())
	if _, ok := mask.(*Array); ok {
		for _, level := range brightness(mask) {
			h = append(h, level >= 0.5)
		}
	} else {
		inHole := holeRule(mask)
		for p := range pixelsOf(mask) {
			h = append(h, inHole(p))
		}
	}
	if !slices.Contains(h, true) {
		graph.Refuse("the mask marks no hole; paint the part to fill in white")
	}
	return h
}

const halfLevel = 0x8000

func level(p color.NRGBA64) uint16     { return max(p.R, p.G, p.B) }
func transparent(p color.NRGBA64) bool { return p.A < halfLevel }
func painted(p color.NRGBA64) bool     { return !transparent(p) && level(p) >= halfLevel }

// holeRule never looks at the colour of a transparent pixel, which encoders and browsers change.
func holeRule(mask image.Image) func(color.NRGBA64) bool {
	var brightest uint16
	var opaque, white, black float64
	for p := range pixelsOf(mask) {
		if transparent(p) {
			continue
		}
		opaque, brightest = opaque+1, max(brightest, level(p))
		if min(p.R, p.G, p.B) >= 0xe000 {
			white++
		} else if level(p) < 0x2000 {
			black++
		}
	}
	switch covered := opaque / float64(mask.Bounds().Dx()*mask.Bounds().Dy()); {
	case covered == 0:
		graph.Refuse("the mask is wholly transparent; paint the part to fill in solid white")
	case covered == 1 && brightest <= 0x101: // zeros and ones
		return func(p color.NRGBA64) bool { return level(p) > 0 }
	case covered == 1, white > 0 && black > 0 && white+black > 0.95*opaque:
		return painted
	case white > 0.95*opaque && covered < 0.4: // strokes on an empty layer
		return painted
	case white > 0.95*opaque && covered < 0.6:
		graph.Refuse("the mask is half white and half transparent, and either could be the hole; paint it in white on black")
	}
	return transparent
}
