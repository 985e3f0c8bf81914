package fmps

import (
	"image"
	"math"
	"slices"
)

// A source is the picture that a run restores. Results keep what the run was not asked to change.
// A nil source leaves them as they are.
type source struct {
	numbers *Array
	picture *image.NRGBA // nil for an array, which has neither alpha nor bytes to keep
	hole    hole         // nil if the whole picture is restored
}

func (s *source) finishArray(raw *Array) *Array {
	result := *raw
	result.Values = slices.Clone(raw.Values)
	if s == nil || s.hole == nil {
		return &result
	}
	for i := range result.Values {
		if !s.hole[i%len(s.hole)] {
			result.Values[i] = s.numbers.Values[i]
		}
	}
	return &result
}

// finishPicture changes a result in place, and returns it.
func (s *source) finishPicture(result *image.NRGBA) *image.NRGBA {
	switch {
	case s == nil || s.picture == nil:
	case s.hole == nil:
		s.stretchAlpha(result)
	default:
		s.pasteAroundHole(result)
	}
	return result
}

// pasteAroundHole also keeps the hole's alpha, unless the hole is an erased part of the picture:
// the fill could not be seen then.
func (s *source) pasteAroundHole(result *image.NRGBA) {
	erased := true
	for i, missing := range s.hole {
		erased = erased && (!missing || s.picture.Pix[4*i+3] < 0x80)
	}
	for i, missing := range s.hole {
		if !missing {
			copy(result.Pix[4*i:4*i+4], s.picture.Pix[4*i:])
		} else if !erased {
			result.Pix[4*i+3] = s.picture.Pix[4*i+3]
		}
	}
}

// stretchAlpha gives a result the source's alpha, interpolated if the result is larger.
func (s *source) stretchAlpha(result *image.NRGBA) {
	from, to := s.picture.Rect.Size(), result.Rect.Size()
	locate := func(p, from, to int) (near, far int, fraction float64) {
		whole, fraction := math.Modf(max((float64(p)+0.5)*float64(from)/float64(to)-0.5, 0))
		return int(whole), min(int(whole)+1, from-1), fraction
	}
	for y := range to.Y {
		top, bottom, down := locate(y, from.Y, to.Y)
		for x := range to.X {
			left, right, across := locate(x, from.X, to.X)
			row := func(y int) float64 {
				return (1-across)*float64(s.picture.NRGBAAt(left, y).A) + across*float64(s.picture.NRGBAAt(right, y).A)
			}
			result.Pix[result.PixOffset(x, y)+3] = uint8(math.Round((1-down)*row(top) + down*row(bottom)))
		}
	}
}
