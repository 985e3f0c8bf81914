package fmps

import "image"

// A patch is a rectangle of a field, held in memory.
type patch struct {
	*Array
	trust []float32
}

// fill replaces the numbers that have no trust, within an area, by a smooth guess from the others.
// A hole may hold anything, even NaN.
func (p patch) fill(area image.Rectangle) {
	width, height := p.Shape[2], p.Shape[1]
	var gaps []image.Point
	for i, trust := range p.trust {
		if at := image.Pt(i%width, i/width); trust == 0 && at.In(area) {
			gaps = append(gaps, at)
		}
	}
	if len(gaps) == 0 {
		return
	}
	coarse := p.halved()
	if width > 2 || height > 2 {
		coarse.fill(coarse.Bounds())
	}
	for _, gap := range gaps {
		for c := range p.Shape[0] {
			at := func(x, y int) float32 { return *coarse.at(c, y, x) }
			*p.at(c, gap.Y, gap.X) = interpolate(at, gap, coarse.Bounds().Size(), coarse.Bounds().Size().Mul(2))
		}
	}
}

// halved returns the trusted mean of each 2x2 block.
func (p patch) halved() patch {
	size := image.Pt(ceilDiv(p.Shape[2], 2), ceilDiv(p.Shape[1], 2))
	coarse := patch{newArray(p.Shape[0], size, p.Range), make([]float32, size.X*size.Y)}
	for i := range coarse.Values { // It stays where nothing is trusted.
		coarse.Values[i] = float32(p.Range[0]+p.Range[1]) / 2
	}
	for i, trust := range p.trust {
		if x, y := i%p.Shape[2], i/p.Shape[2]; trust > 0 {
			total := &coarse.trust[y/2*size.X+x/2]
			*total += trust
			for c := range p.Shape[0] {
				mean := coarse.at(c, y/2, x/2)
				*mean += (*p.at(c, y, x) - *mean) * trust / *total
			}
		}
	}
	return coarse
}

// deep returns 1 for each pixel that has no trusted one nearby, and 0 for the others.
func (p patch) deep() []float32 {
	const nearby = 3 // So a scratch has none.
	width, height := p.Shape[2], p.Shape[1]
	nearTrusted := func(x, y int) bool {
		for row := max(y-nearby, 0); row <= min(y+nearby, height-1); row++ {
			for column := max(x-nearby, 0); column <= min(x+nearby, width-1); column++ {
				if p.trust[row*width+column] > 0 {
					return true
				}
			}
		}
		return false
	}
	deep := make([]float32, len(p.trust))
	for i := range deep {
		if !nearTrusted(i%width, i/width) {
			deep[i] = 1
		}
	}
	return deep
}
