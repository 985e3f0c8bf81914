package raster

import (
	"errors"
	"image"
	"image/color"
	"math"
)

// Hints are strokes of colour over a picture.
type Hints struct {
	grey    Lazy // the picture's luma
	strokes Reader
	// These are set only if the strokes are opaque. The second has the largest change within each cell of haloReach.
	picture Reader
	changes map[image.Point]float64
}

// NewHints takes strokes on a transparent layer. On an opaque one, they are what has a colour that the picture lacks.
func NewHints(strokes image.Image, o *Original) (*Hints, error) {
	size, err := SizeOf("layer of hints", strokes)
	if err != nil {
		return nil, err
	}
	if err := o.checkSameSize("the hints are", size); err != nil {
		return nil, err
	}
	h := &Hints{grey: o.Known(), strokes: ReaderOf(strokes)}
	anyPixel := func(is func(x, y int) bool) bool {
		for i := range size.X * size.Y {
			if is(i%size.X, i/size.X) {
				return true
			}
		}
		return false
	}
	picture := ReaderOf(o.picture)
	if !anyPixel(func(x, y int) bool { return h.strokes(x, y).A < picture(x, y).A/2 }) {
		h.compareWith(picture)
	}
	if !anyPixel(func(x, y int) bool { _, is := h.at(x, y); return is }) {
		return nil, errors.New("the hints have no strokes; paint in colour, " +
			"on a transparent layer or on a copy of the picture")
	}
	return h, nil
}

// chroma is how far red, green and blue lie from a pixel's luma, where black to white is 1.
type chroma [3]float64

func chromaOf(p color.NRGBA64) chroma {
	r, g, b := float64(p.R)/math.MaxUint16, float64(p.G)/math.MaxUint16, float64(p.B)/math.MaxUint16
	luma := Luma(r, g, b)
	return chroma{r - luma, g - luma, b - luma}
}

func (c chroma) distanceFrom(other chroma) float64 {
	return max(math.Abs(c[0]-other[0]), math.Abs(c[2]-other[2]))
}

// JPEG spreads a faint halo up to so many pixels around a stroke. Those would outnumber the stroke's own.
const haloReach = 12

func (h *Hints) compareWith(picture Reader) {
	h.picture, h.changes = picture, map[image.Point]float64{}
	for y := range h.grey.Size.Y {
		for x := range h.grey.Size.X {
			if change, cell := h.change(x, y), image.Pt(x, y).Div(haloReach); change > 0 && change > h.changes[cell] {
				h.changes[cell] = change
			}
		}
	}
}

// change is how far a pixel's colour is from the picture's, or 0 if that cannot be seen or it has none.
func (h *Hints) change(x, y int) float64 {
	const visible = 0.04
	c := chromaOf(h.strokes(x, y))
	if change := c.distanceFrom(chromaOf(h.picture(x, y))); min(change, c.distanceFrom(chroma{})) > visible {
		return change
	}
	return 0
}

func (h *Hints) at(x, y int) (c chroma, isHint bool) {
	const core = 0.75 // of the largest change nearby
	p := h.strokes(x, y)
	if p.A <= math.MaxUint16/4 {
		return c, false
	}
	if h.picture == nil {
		return chromaOf(p), true
	}
	change := h.change(x, y)
	isHint = change > 0
	for i := 0; i < 9 && isHint; i++ {
		isHint = change >= core*h.changes[image.Pt(x/haloReach+i%3-1, y/haloReach+i/3-1)]
	}
	return chromaOf(p), isHint
}

// coloured returns the picture with a chroma at each pixel, as much of it as the luma leaves room for.
func (h *Hints) coloured(at func(x, y int, luma float64) (chroma, float32)) Lazy {
	grey := make([]float32, 1)
	return Lazy{h.grey.Size, len(chroma{}), h.grey.Range, func(x, y int, into []float32) float32 {
		alpha := h.grey.Read(x, y, grey)
		luma := min(max((float64(grey[0])-h.grey.Range[0])/h.grey.Span(), 0), 1)
		c, weight := at(x, y, luma)
		share := 1.0
		for _, offset := range c {
			if level := luma + offset; level < 0 || level > 1 {
				share = min(share, (min(max(level, 0), 1)-luma)/offset)
			}
		}
		for i, offset := range c {
			into[i] = grey[0] + float32(share*offset*h.grey.Span())
		}
		return alpha * weight
	}}
}

// Strokes returns the picture in the strokes' colours. All other pixels have weight 0.
func (h *Hints) Strokes() Lazy {
	return h.coloured(func(x, y int, _ float64) (chroma, float32) {
		if c, isHint := h.at(x, y); isHint {
			return c, 1
		}
		return chroma{}, 0
	})
}
