package raster

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// The noise is estimated as by Ponomarenko and others (2007). The blocks with the least energy at
// low frequencies are the flattest, and what they hold at higher ones is noise.
const (
	blockSide  = 8
	mostBlocks = 4096
	// A band starts at this sum of a coefficient's two frequencies.
	middleBand, highBand = 4, 9
	// These are slopes of a reading. That of gravel or leaves, seen from afar, lies between them.
	white, nearlyWhite = 1.15, 1.5
)

// A NoiseEstimate has two readings of a picture's noise. For white noise, both are its deviation in one channel.
type NoiseEstimate struct {
	// Visible includes the blotches that JPEG makes of noise. In a sharp picture with no flat part, it includes some
	// texture too.
	Visible float64
	// Certain is for tasks in which mistaking texture for noise would do more harm than the reverse.
	Certain float64
}

// EstimateNoise returns zero for a picture with no fully known block.
func EstimateNoise(picture Lazy) NoiseEstimate {
	blocks := knownBlocks(picture)
	if len(blocks) == 0 {
		return NoiseEstimate{}
	}
	// The first mix of the channels is the brightness, and the others are differences of colours.
	mixes := cosines(picture.Channels)
	r := readBlocks(blocks, mixes[0])
	estimate := NoiseEstimate{r.high, min(r.high, readColours(blocks, mixes).high)}
	if r.compressed {
		estimate.Visible = max(r.high, r.middle)
	}
	// A caption, a white page or a blown-out sky hides the noise. What is left is believed only if
	// it is white: in a drawing, it is all edges.
	open := slices.DeleteFunc(slices.Clone(blocks), hidesNoise)
	if 20*len(open) <= len(blocks) {
		return estimate
	}
	faint := 0.01 * picture.Span()
	switch brightness, colours := readBlocks(open, mixes[0]), readColours(open, mixes); {
	case brightness.high <= faint:
	case brightness.slope < white:
		return NoiseEstimate{brightness.high, brightness.high}
	case colours.slope < nearlyWhite && colours.high > faint: // Fine texture is mostly in the brightness.
		least := min(brightness.high, colours.high)
		return NoiseEstimate{least, least}
	case brightness.slope < nearlyWhite:
		estimate.Visible = brightness.high
	}
	return estimate
}

// readColours returns the lowest reading of a difference of colours. With one channel, that is infinite.
func readColours(blocks []*Array, mixes [][]float64) reading {
	lowest := reading{high: math.Inf(1), slope: math.Inf(1)}
	for _, mix := range mixes[1:] {
		if r := readBlocks(blocks, mix); r.high < lowest.high {
			lowest = r
		}
	}
	return lowest
}

// knownBlocks samples the blocks in which every pixel is known.
func knownBlocks(picture Lazy) []*Array {
	stride := max(blockSide/2, int(math.Ceil(math.Sqrt(float64(picture.Size.X*picture.Size.Y)/mostBlocks))))
	var blocks []*Array
	for y := 0; y+blockSide <= picture.Size.Y; y += stride {
		for x := 0; x+blockSide <= picture.Size.X; x += stride {
			block := picture.Copy(image.Rect(x, y, x+blockSide, y+blockSide))
			if !slices.Contains(block.Weights, 0) && AllFinite(block.Values) {
				blocks = append(blocks, block.Array)
			}
		}
	}
	return blocks
}

// hidesNoise reports whether much of a block is one flat colour, or is clipped at black or white.
func hidesNoise(block *Array) bool {
	repeated, clipped := 0, 0
	for i, value := range block.Values {
		if i > 0 && value == block.Values[i-1] {
			repeated++
		}
		if value == float32(block.Range[0]) || value == float32(block.Range[1]) {
			clipped++
		}
	}
	return 4*repeated > len(block.Values) || 10*clipped > len(block.Values)
}

// A reading is the deviation of the flattest blocks in two bands.
type reading struct {
	middle, high float64
	slope        float64 // how much more they hold below the high band than in it
	compressed   bool    // whether they are white up to the high band, which JPEG may have cut
}

func readBlocks(blocks []*Array, mix []float64) reading {
	energies := make([]energy, len(blocks))
	for i, block := range blocks {
		energies[i] = energyOf(block, mix)
	}
	// Blocks are chosen by other coefficients than those that are measured, so noise gives no bias.
	deviation := func(chosenBy, measured func(energy) float64) float64 {
		slices.SortFunc(energies, func(a, b energy) int { return cmp.Compare(chosenBy(a), chosenBy(b)) })
		flattest := energies[:min(max(len(energies)/10, 4), len(energies))]
		slices.SortFunc(flattest, func(a, b energy) int { return cmp.Compare(measured(a), measured(b)) })
		const medianShare = 0.97 // of the mean, for a χ² of some 25 coefficients
		return math.Sqrt(measured(flattest[len(flattest)/2]) / medianShare)
	}
	low := func(e energy) float64 { return e[0] }
	middle, high := func(e energy) float64 { return e[1] }, func(e energy) float64 { return e[2] }
	belowHigh := func(e energy) float64 { return (e[0] + 3*e[1]) / 4 }
	r := reading{middle: deviation(low, middle), high: deviation(belowHigh, high)}
	r.slope = deviation(belowHigh, belowHigh) / r.high
	r.compressed = deviation(low, low) < nearlyWhite*r.middle
	return r
}

// An energy is the mean of a block's squared coefficients in the low, the middle and the high band.
type energy [3]float64

var blockCosines = cosines(blockSide)

// energyOf transforms a mix of a block's channels.
func energyOf(block *Array, mix []float64) energy {
	var plane, rows [blockSide][blockSide]float64
	for i, value := range block.Values {
		plane[i/blockSide%blockSide][i%blockSide] += mix[i/(blockSide*blockSide)] * float64(value)
	}
	for u, wave := range blockCosines {
		for y := range plane {
			rows[u][y] = dot(wave, plane[y][:])
		}
	}
	var e, counts energy
	for u := range rows {
		for v, wave := range blockCosines {
			if band, _ := slices.BinarySearch([]int{middleBand, highBand}, u+v+1); u+v > 0 {
				c := dot(wave, rows[u][:])
				counts[band]++
				e[band] += (c*c - e[band]) / counts[band]
			}
		}
	}
	return e
}

// cosines returns the orthonormal basis of the discrete cosine transform.
func cosines(n int) [][]float64 {
	basis := make([][]float64, n)
	for k := range basis {
		for i := range n {
			scale := math.Sqrt(float64(min(k+1, 2)) / float64(n))
			basis[k] = append(basis[k], scale*math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/float64(n)))
		}
	}
	return basis
}

func dot(a, b []float64) float64 {
	total := 0.0
	for i := range a {
		total += a[i] * b[i]
	}
	return total
}
