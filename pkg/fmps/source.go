package fmps

import "image"

// A source is the picture that a run restores. Results keep what the run was not asked to change.
type source struct {
	picture image.Image // a snapshot
	numbers field
	hole    hole    // nil if the whole picture is restored
	noise   float64 // its deviation, in the model's range
	// alpha is for a pixel of the result. It is nil where that is opaque.
	alpha func(x, y int) uint8
}

// known returns the numbers, with no trust in the hole.
func (s *source) known() field {
	f := s.numbers
	if s.hole != nil {
		f.read = func(x, y int, into []float32) float32 {
			if s.inHole(x, y) {
				return 0
			}
			return s.numbers.read(x, y, into)
		}
	}
	return f
}

func (s *source) inHole(x, y int) bool { return s.hole[y*s.numbers.size.X+x] }

// erased reports whether the hole is a part that was rubbed out of the picture, and not just a faint one.
// Its fill must then be opaque, or it could not be seen.
func (s *source) erased() (wholly bool) {
	at := pixelReader(s.picture)
	for i, missing := range s.hole {
		if !missing {
			continue
		}
		p := at(i%s.numbers.size.X, i/s.numbers.size.X)
		if !transparent(p) {
			return false
		}
		wholly = wholly || p.A == 0
	}
	return wholly
}

// stretchAlpha sets alpha, for a result that may be larger than the picture.
func (s *source) stretchAlpha(size image.Point) {
	if picture, ok := s.picture.(interface{ Opaque() bool }); !ok || picture.Opaque() || s.erased() {
		return
	}
	at := pixelReader(s.picture)
	level := func(x, y int) float32 { return float32(at(x, y).A >> 8) }
	s.alpha = func(x, y int) uint8 { return uint8(interpolate(level, image.Pt(x, y), s.numbers.size, size) + 0.5) }
}
