package fmps

import (
	"image"
	"math/bits"

	"github.com/fmps/fmps/internal/raster"
)

// A source is the picture that a run restores. Results keep what the run was not asked to change.
type source struct {
	picture image.Image // a snapshot
	numbers field
	hole    hole           // nil if the whole picture is restored
	noise   float64        // its deviation, in the model's range
	alpha   *image.Alpha16 // of the result, or nil where that is opaque
	grey    bool           // whether the result is made grey
	gain    float32        // by which the model sees the picture brightened
}

// known returns the numbers as the model sees them, with no trust in the hole.
func (s *source) known() field {
	f, black := s.numbers, float32(s.numbers.limits[0])
	f.read = func(x, y int, into []float32) float32 {
		if s.hole != nil && s.inHole(x, y) {
			return 0
		}
		trust := s.numbers.read(x, y, into)
		for c := 0; c < len(into) && s.gain != 1; c++ {
			into[c] = black + s.gain*(into[c]-black)
		}
		return trust
	}
	return f
}

func (s *source) inHole(x, y int) bool { return s.hole[y*s.numbers.size.X+x] }

// readTones finds whether the picture is grey, and whether it uses only the low bits of 16.
func (s *source) readTones() {
	var brightest uint16
	i, missing, neutral := 0, 0, true
	for p := range raster.Pixels(s.picture) {
		if s.hole != nil && s.hole[i] {
			missing++
		} else if p.A > 0 {
			brightest, neutral = max(brightest, p.R, p.G, p.B), neutral && raster.IsNeutral(p)
		}
		i++
	}
	// A large hole may hide all that had a colour, as it does a face on white.
	layout := raster.LayoutOf(s.picture)
	s.grey = layout.Grey || (neutral && missing <= i/8)

	// Scanners and microscopes store 10 to 14 bits so. To a model that is all but black.
	const fewestBits, mostBits = 10, 14
	if used := bits.Len16(brightest); layout.Deep && used > 0 && used <= mostBits {
		s.gain = float32(int(1) << (16 - max(used, fewestBits)))
	}
}

// conform undoes the gain in the sampler's numbers, and takes the tint out of a grey picture's.
func (s *source) conform(a *Array) {
	if s == nil {
		return
	}
	if black := float32(a.Range[0]); s.gain != 1 {
		for i, x := range a.Values {
			a.Values[i] = black + (x-black)/s.gain
		}
	}
	if pixels := a.Shape[1] * a.Shape[2]; s.grey && a.Shape[0] == 3 {
		red, green, blue := a.Values[:pixels], a.Values[pixels:], a.Values[2*pixels:]
		for i := range red {
			grey := float32(luma(float64(red[i]), float64(green[i]), float64(blue[i])))
			red[i], green[i], blue[i] = grey, grey, grey
		}
	}
}
