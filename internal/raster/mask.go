package raster

import (
	"errors"
	"image"
	"image/color"
	"maps"
	"math"
	"slices"
)

// A Hole says, row by row, which pixels are to be inpainted.
type Hole []bool

// HoleOf reads a mask in any of the forms that people save. The picture that it is for may be nil.
func HoleOf(mask, picture image.Image) (Hole, error) {
	var hole Hole
	if _, isArray := mask.(*Array); isArray {
		levels, err := Brightness(mask)
		if err != nil {
			return nil, err
		}
		for _, level := range levels {
			hole = append(hole, level >= 0.5)
		}
	} else {
		if picture != nil && hasErasedPart(mask) && isErasedFrom(picture, mask) {
			mask = erasedPart(picture, mask)
		}
		coverageOf, err := coverageRule(mask)
		if err != nil {
			return nil, err
		}
		size := mask.Bounds().Size()
		levels := make([]uint8, 0, size.X*size.Y)
		for p := range Pixels(mask) {
			levels = append(levels, uint8(coverageOf(p)>>8))
		}
		hole = coverage{levels, size}.hole()
	}
	if !slices.Contains(hole, true) {
		return nil, errors.New("the mask marks no hole; paint the part to fill in white")
	}
	return hole, nil
}

// HalfLevel lies midway between black and white, or between transparent and opaque.
const HalfLevel = 0x8000

func level(p color.NRGBA64) uint16 { return max(p.R, p.G, p.B) }

// coverageRule returns how far a pixel is in the hole. It never looks at the colour of a transparent pixel, which
// encoders and browsers change.
func coverageRule(mask image.Image) (func(color.NRGBA64) uint16, error) {
	c := censusOf(mask)
	painted := func(p color.NRGBA64) uint16 { return uint16(uint32(level(p)) * uint32(p.A) / math.MaxUint16) }
	erased := func(p color.NRGBA64) uint16 { return math.MaxUint16 - p.A }
	stroked := func(p color.NRGBA64) uint16 { return uint16(uint32(p.A) * math.MaxUint16 / uint32(c.densest)) }
	mostly := func(pixels int) bool { return float64(pixels) > 0.95*float64(c.solid) }
	switch share := float64(c.solid) / float64(c.all); {
	case c.densest == 0, share == 1 && c.densest < HalfLevel:
		return nil, errors.New("the mask is wholly transparent; paint the part to fill in solid white")
	case share == 1 && c.brightest <= 0x101: // zeros and ones
		return func(p color.NRGBA64) uint16 { return min(level(p), 1) * math.MaxUint16 }, nil
	case share == 1:
		return painted, nil
	case c.white > 0 && c.black > 0 && mostly(c.white+c.black):
		return painted, nil
	case share >= 0.6, !mostly(c.inFewColors(mask)):
	case share < 0.4:
		return stroked, nil
	case !mostly(c.black): // A mask of alpha alone is black.
		return nil, errors.New("the mask is half painted and half transparent, and either could be the hole; " +
			"paint it in white on black")
	}
	return erased, nil
}

// A census counts a mask's pixels. A solid one has at least half the alpha of the densest.
type census struct {
	all, solid, white, black int
	densest, brightest       uint16
}

func censusOf(mask image.Image) (c census) {
	for p := range Pixels(mask) {
		c.all, c.densest = c.all+1, max(c.densest, p.A)
	}
	for p := range Pixels(mask) {
		if !c.isSolid(p) {
			continue
		}
		c.solid, c.brightest = c.solid+1, max(c.brightest, level(p))
		if min(p.R, p.G, p.B) >= 0xe000 {
			c.white++
		} else if level(p) < 0x2000 {
			c.black++
		}
	}
	return c
}

func (c census) isSolid(p color.NRGBA64) bool { return p.A > c.densest/2 }

// inFewColors counts the solid pixels that have one of the commonest colours. Strokes do, and photographs do not.
func (c census) inFewColors(mask image.Image) (pixels int) {
	const few = 8
	counts := map[[3]uint16]int{}
	for p := range Pixels(mask) {
		if c.isSolid(p) {
			counts[[3]uint16{p.R >> 11, p.G >> 11, p.B >> 11}]++
		}
	}
	sorted := slices.Sorted(maps.Values(counts))
	for _, count := range sorted[max(len(sorted)-few, 0):] {
		pixels += count
	}
	return pixels
}

// isErasedFrom reports whether the mask is the picture itself, with a part erased.
func isErasedFrom(picture, mask image.Image) bool {
	const tolerance = 8 << 8
	near := func(a, b uint16) bool { return max(a, b)-min(a, b) <= tolerance }
	original, at, size := ReaderOf(picture), ReaderOf(mask), mask.Bounds().Size()
	kept, erased, varied, first := 0, 0, false, color.NRGBA64{}
	for i := range size.X * size.Y {
		p, q := at(i%size.X, i/size.X), original(i%size.X, i/size.X)
		if p.A < math.MaxUint16 {
			if isErased(q, p) {
				erased++
			}
			continue
		}
		if !near(p.R, q.R) || !near(p.G, q.G) || !near(p.B, q.B) || !near(p.A, q.A) {
			return false
		}
		if kept == 0 {
			first = p
		}
		kept, varied = kept+1, varied || p != first
	}
	// A stroke of one colour may match the picture under it by chance, but not most of a cut-out.
	return varied || (kept > erased && !IsOpaque(picture))
}

func hasErasedPart(mask image.Image) bool {
	for p := range Pixels(mask) {
		if p.A < HalfLevel {
			return true
		}
	}
	return false
}

func isErased(before, after color.NRGBA64) bool { return int(before.A)-int(after.A) >= HalfLevel }

// erasedPart returns, in white on black, what the mask lacks of the picture. So a cut-out keeps its transparent ground.
// If the mask lacks nothing, the picture was erased too, and this is all that is transparent.
func erasedPart(picture, mask image.Image) image.Image {
	original, at, size := ReaderOf(picture), ReaderOf(mask), mask.Bounds().Size()
	lacks := false
	for i := 0; i < size.X*size.Y && !lacks; i++ {
		lacks = isErased(original(i%size.X, i/size.X), at(i%size.X, i/size.X))
	}
	return Layout{Grey: true}.Draw(size, func(x, y int) color.NRGBA64 {
		before := uint16(math.MaxUint16)
		if lacks {
			before = original(x, y).A
		}
		return color.NRGBA64{G: before - min(at(x, y).A, before)}
	})
}
