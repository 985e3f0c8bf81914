package raster

import (
	"fmt"
	"image"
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
	if own := o.values.Size; size != own {
		return fmt.Errorf("the mask is %dx%d but the picture is %dx%d", size.X, size.Y, own.X, own.Y)
	}
	o.Hole, err = HoleOf(mask, o.picture)
	return err
}

// KeepAlpha gives results of this size the picture's alpha. Call it after SetMask.
func (o *Original) KeepAlpha(size image.Point) { o.alpha = alphaFor(o.picture, o.Hole, size) }

// KeepTones keeps a grey picture grey, and brightens one that uses only the low bits of 16. Call it after SetMask.
func (o *Original) KeepTones() {
	var brightest uint16
	i, missing, neutral := 0, 0, true
	for p := range Pixels(o.picture) {
		if o.Hole != nil && o.Hole[i] {
			missing++
		} else if p.A > 0 {
			brightest, neutral = max(brightest, p.R, p.G, p.B), neutral && IsNeutral(p)
		}
		i++
	}
	// A large hole may hide everything that had a colour, such as a face on white.
	layout := LayoutOf(o.picture)
	o.grey = layout.Grey || (neutral && missing <= i/8)

	// Scanners and microscopes store 10 to 14 bits unscaled, which a model would see as almost black.
	const fewestBits, mostBits = 10, 14
	if used := bits.Len16(brightest); layout.Deep && used > 0 && used <= mostBits {
		o.Gain = float32(int(1) << (16 - max(used, fewestBits)))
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
