package raster

import (
	"fmt"
	"image"
	"image/color"
	"iter"
	"math/bits"
)

// An Original is the picture that a run restores. Results keep whatever the run was not asked to change.
type Original struct {
	Hole Hole    // nil if the whole picture is restored
	Gain float32 // the model sees the picture brightened by this

	picture image.Image // a copy, so that results do not change if the caller's picture does
	values  Lazy
	alpha   *image.Alpha16 // of the result, or nil if that is opaque
	grey    bool           // whether the result is made grey
}

// NewOriginal copies a picture, to be read as [LazyOf] says.
func NewOriginal(picture image.Image, channels int, valueRange [2]float64) (o *Original, err error) {
	o = &Original{picture: snapshot(picture), Gain: 1}
	o.values, err = LazyOf(o.picture, channels, valueRange)
	return o, err
}

// IsArray reports whether the picture was given as an [*Array].
func (o *Original) IsArray() bool {
	_, isArray := o.picture.(*Array)
	return isArray
}

// SetMask restricts the restoration to the mask's hole.
func (o *Original) SetMask(mask image.Image) error {
	size, err := SizeOf("mask", mask)
	if err != nil {
		return err
	}
	if err := o.checkSameSize("the mask is", size); err != nil {
		return err
	}
	o.Hole, err = HoleOf(mask, o.picture)
	return err
}

// checkSameSize refuses a layer of another size than the picture's.
func (o *Original) checkSameSize(layerIs string, size image.Point) error {
	if own := o.values.Size; size != own {
		return fmt.Errorf("%s %dx%d but the picture is %dx%d", layerIs, size.X, size.Y, own.X, own.Y)
	}
	return nil
}

// KeepAlpha gives results of this size the picture's alpha. Call it after SetMask.
func (o *Original) KeepAlpha(size image.Point) { o.alpha = alphaFor(o.picture, o.Hole, size) }

// KeepGrey keeps the results of a grey picture grey. Call it after SetMask.
func (o *Original) KeepGrey() {
	neutral, missing := true, o.values.Size.X*o.values.Size.Y
	for p := range o.outsideHole() {
		neutral, missing = neutral && (p.A == 0 || IsNeutral(p)), missing-1
	}
	// A large hole may hide everything that had a colour, such as a face on white.
	o.grey = LayoutOf(o.picture).Grey || (neutral && missing <= o.values.Size.X*o.values.Size.Y/8)
}

// Brighten sets the gain of a picture that uses only the low bits of 16. Scanners and microscopes store 10 to 14 bits
// so, which a model would see as almost black. Call it after SetMask.
func (o *Original) Brighten() {
	const fewestBits, mostBits = 10, 14
	if !LayoutOf(o.picture).Deep {
		return
	}
	var brightest uint16
	for p := range o.outsideHole() {
		if p.A > 0 {
			brightest = max(brightest, p.R, p.G, p.B)
		}
	}
	if used := bits.Len16(brightest); used > 0 && used <= mostBits {
		o.Gain = float32(int(1) << (16 - max(used, fewestBits)))
	}
}

func (o *Original) outsideHole() iter.Seq[color.NRGBA64] {
	return func(yield func(color.NRGBA64) bool) {
		at, size := ReaderOf(o.picture), o.values.Size
		for y := range size.Y {
			for x := range size.X {
				if (o.Hole == nil || !o.inHole(x, y)) && !yield(at(x, y)) {
					return
				}
			}
		}
	}
}

// Known returns the values as the model sees them, with weight 0 in the hole.
func (o *Original) Known() Lazy {
	known, black := o.values, float32(o.values.Range[0])
	known.Read = func(x, y int, into []float32) float32 {
		if o.Hole != nil && o.inHole(x, y) {
			return 0
		}
		weight := o.values.Read(x, y, into)
		for c := 0; c < len(into) && o.Gain != 1; c++ {
			into[c] = black + o.Gain*(into[c]-black)
		}
		return weight
	}
	return known
}

func (o *Original) inHole(x, y int) bool { return o.Hole[y*o.values.Size.X+x] }

// restoreTones undoes the gain in the sampler's values, and takes any tint out of a grey picture's.
func (o *Original) restoreTones(a *Array) {
	if o == nil {
		return
	}
	if black := float32(a.Range[0]); o.Gain != 1 {
		for i, x := range a.Values {
			a.Values[i] = black + (x-black)/o.Gain
		}
	}
	if pixels := a.Shape[1] * a.Shape[2]; o.grey && a.Shape[0] == 3 {
		red, green, blue := a.Values[:pixels], a.Values[pixels:], a.Values[2*pixels:]
		for i := range red {
			grey := float32(Luma(float64(red[i]), float64(green[i]), float64(blue[i])))
			red[i], green[i], blue[i] = grey, grey, grey
		}
	}
}
