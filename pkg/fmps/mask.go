package fmps

import (
	"image"
	"image/color"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// A hole says, row by row, which pixels are to be filled.
type hole struct {
	size    image.Point
	missing []bool
}

// holeOf reads a mask in any of the forms that people save.
func holeOf(mask image.Image) hole {
	h := hole{size: sizeOf("mask", mask)}
	if _, ok := mask.(*Array); ok {
		for _, level := range brightness(mask) {
			h.missing = append(h.missing, level >= 0.5)
		}
	} else {
		pixels := pixelsOf(mask)
		inHole := holeRule(pixels)
		for _, p := range pixels {
			h.missing = append(h.missing, inHole(p))
		}
	}
	if !slices.Contains(h.missing, true) {
		graph.Refuse("the mask marks no hole; paint the part to fill in white")
	}
	return h
}

func holeRule(pixels []color.NRGBA64) func(color.NRGBA64) bool {
	const half = 0x8000
	level := func(p color.NRGBA64) uint16 { return max(p.R, p.G, p.B) }
	var brightest uint16
	var transparent, solid, lightTransparent, darkSolid bool
	for _, p := range pixels {
		brightest = max(brightest, level(p))
		if p.A < half {
			transparent, lightTransparent = true, lightTransparent || (p.A == 0 && level(p) >= half)
		} else {
			solid, darkSolid = true, darkSolid || min(p.R, p.G, p.B) < half
		}
	}
	switch {
	case transparent && solid && !darkSolid && !lightTransparent: // white strokes on an empty layer
		return func(p color.NRGBA64) bool { return p.A >= half }
	case transparent:
		return func(p color.NRGBA64) bool { return p.A < half }
	case brightest <= 0x101: // zeros and ones
		return func(p color.NRGBA64) bool { return level(p) > 0 }
	default:
		return func(p color.NRGBA64) bool { return level(p) >= half }
	}
}

func (h hole) known() int {
	count := 0
	for _, missing := range h.missing {
		if !missing {
			count++
		}
	}
	return count
}

// erase is the operator of inpainting.
func (h hole) erase(x graph.Value) graph.Value {
	keep := make([]float32, len(h.missing))
	for i, missing := range h.missing {
		if !missing {
			keep[i] = 1
		}
	}
	return x.Mul(graph.Const(keep, h.size.Y, h.size.X))
}

// blank returns a copy with zeros in the hole, whatever was there.
func (h hole) blank(a *Array) *Array {
	blanked := &Array{a.Shape, slices.Clone(a.Values), a.Range}
	for i := range blanked.Values {
		if h.missing[i%len(h.missing)] {
			blanked.Values[i] = 0
		}
	}
	return blanked
}

// pasteAround gives a result the source's pixels outside the hole, and its alpha. Where the hole
// is an erased part of the source, the fill is left opaque, since it could not be seen otherwise.
func (h hole) pasteAround(source *image.NRGBA) func(*image.NRGBA) {
	erased := true
	for i, missing := range h.missing {
		erased = erased && (!missing || source.Pix[4*i+3] < 0x80)
	}
	return func(result *image.NRGBA) {
		for i, missing := range h.missing {
			if !missing {
				copy(result.Pix[4*i:4*i+4], source.Pix[4*i:])
			} else if !erased {
				result.Pix[4*i+3] = source.Pix[4*i+3]
			}
		}
	}
}
