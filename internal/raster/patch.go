package raster

import "image"

// A Patch is a rectangle of a [Lazy] picture, held in memory with the weight of each pixel.
type Patch struct {
	*Array
	Weights []float32
}

// fill replaces the pixels of weight 0 within an area by push-pull interpolation from the others.
// A hole may hold anything, even NaN.
func (p Patch) fill(area image.Rectangle) {
	width, height := p.Shape[2], p.Shape[1]
	var gaps []image.Point
	for i, weight := range p.Weights {
		if at := image.Pt(i%width, i/width); weight == 0 && at.In(area) {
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
			at := func(x, y int) float32 { return *coarse.Cell(c, y, x) }
			*p.Cell(c, gap.Y, gap.X) = interpolate(at, gap, coarse.Bounds().Size(), coarse.Bounds().Size().Mul(2))
		}
	}
}

// halved returns the weighted mean of each 2x2 block.
func (p Patch) halved() Patch {
	size := image.Pt(CeilDiv(p.Shape[2], 2), CeilDiv(p.Shape[1], 2))
	coarse := Patch{NewArray(p.Shape[0], size, p.Range), make([]float32, size.X*size.Y)}
	for i := range coarse.Values { // It stays where nothing is known.
		coarse.Values[i] = float32(p.Range[0]+p.Range[1]) / 2
	}
	for i, weight := range p.Weights {
		if x, y := i%p.Shape[2], i/p.Shape[2]; weight > 0 {
			total := &coarse.Weights[y/2*size.X+x/2]
			*total += weight
			for c := range p.Shape[0] {
				mean := coarse.Cell(c, y/2, x/2)
				*mean += (*p.Cell(c, y, x) - *mean) * weight / *total
			}
		}
	}
	return coarse
}

// Interior returns 1 for each pixel that has no known one nearby, and 0 for the others.
func (p Patch) Interior() []float32 {
	const nearby = 3 // So a scratch has none.
	width, height := p.Shape[2], p.Shape[1]
	nearKnown := func(x, y int) bool {
		for row := max(y-nearby, 0); row <= min(y+nearby, height-1); row++ {
			for column := max(x-nearby, 0); column <= min(x+nearby, width-1); column++ {
				if p.Weights[row*width+column] > 0 {
					return true
				}
			}
		}
		return false
	}
	interior := make([]float32, len(p.Weights))
	for i := range interior {
		if !nearKnown(i%width, i/width) {
			interior[i] = 1
		}
	}
	return interior
}
