package diagnose

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/raster"
)

// The noise is estimated as by Ponomarenko and others (2007). The blocks with the least energy at
// low frequencies are the flattest, and what they hold at higher ones is noise.
const (
	mostBlocks = 4096
	// A band starts at this sum of a coefficient's two frequencies.
	middleBand, highBand = 4, 9
	// These are slopes of a reading. That of gravel or leaves, seen from afar, lies between them.
	white, nearlyWhite = 1.15, 1.5
	// Texture has at most about this much energy in the high band, for each unit below it.
	textureFalloff = 0.4
)

// A NoiseEstimate has two readings of a picture's noise. For white noise, both are its deviation in one channel.
type NoiseEstimate struct {
	// Visible includes the blotches that JPEG makes of noise, and grain that is the same in all channels.
	Visible float64
	// Certain is for tasks in which mistaking texture for noise would do more harm than the reverse.
	Certain float64
}

// EstimateNoise returns zero for a picture with no fully known block.
func EstimateNoise(picture raster.Lazy, isJPEG bool) NoiseEstimate {
	blocks := knownSquares(picture, Block, image.Point{}, Block/2, mostBlocks)
	if len(blocks) == 0 {
		return NoiseEstimate{}
	}
	// The first mix of the channels is the brightness, and the others are differences of colours.
	mixes := filter.Cosines(picture.Channels)
	r := readBlocks(blocks, mixes[0])
	visible := r.withoutTexture()
	if isJPEG && r.compressed {
		visible = max(visible, r.middle)
	}
	visible = min(visible, mostNoise(blocks))
	estimate := NoiseEstimate{visible, min(visible, readColours(blocks, mixes).high)}
	// A caption, a white page or a blown-out sky hides the noise. What is left is believed only if
	// it is white: in a drawing, it is all edges.
	open := slices.DeleteFunc(slices.Clone(blocks), hidesNoise)
	if 20*len(open) <= len(blocks) {
		return estimate
	}
	faint := 0.01 * picture.Span()
	switch brightness, colours := readBlocks(open, mixes[0]), readColours(open, mixes); {
	case isWeave(brightness, colours, faint) && slices.ContainsFunc(blocks, hasColour):
		return NoiseEstimate{colours.high, colours.high}
	case brightness.high <= faint:
	case brightness.slope < white:
		return NoiseEstimate{brightness.high, brightness.high}
	case colours.slope < nearlyWhite && colours.high > faint: // Fine texture is mostly in the brightness.
		least := min(brightness.high, colours.high)
		return NoiseEstimate{least, least}
	case brightness.slope < nearlyWhite:
		estimate.Visible = max(estimate.Visible, brightness.withoutTexture())
	}
	return estimate
}

// isWeave tells cloth or gravel that fills a colour picture from noise. It is as white, but it is strong, uneven, and
// far weaker in the colours.
func isWeave(brightness, colours reading, faint float64) bool {
	const mostUneven = 1.8 // for nine noisy photographs in ten
	return brightness.middle > 3*faint && brightness.unevenness > mostUneven && 2*colours.low < brightness.middle
}

func hasColour(block *raster.Array) bool {
	return math.Abs(float64(*block.Cell(0, 0, 0)-*block.Cell(block.Shape[0]-1, 0, 0))) > (block.Range[1]-block.Range[0])/10
}

// readColours returns the lowest reading of a difference of colours. With one channel, that is infinite.
func readColours(blocks []*raster.Array, mixes [][]float64) reading {
	lowest := reading{low: math.Inf(1), high: math.Inf(1), slope: math.Inf(1)}
	for _, mix := range mixes[1:] {
		if r := readBlocks(blocks, mix); r.high < lowest.high {
			lowest = r
		}
	}
	return lowest
}

// mostNoise bounds the noise by how alike neighbouring pixels are. Every block of dense text or of a QR code has
// energy in all bands, as noise has, but most of its pixels are the same as the next.
func mostNoise(blocks []*raster.Array) float64 {
	var steps []float64
	for _, block := range blocks {
		for y := range Block {
			row := block.Row(block.Shape[0]/2, y)
			steps = append(steps, math.Abs(float64(row[y%(Block-1)]-row[y%(Block-1)+1])))
		}
	}
	slices.Sort(steps)
	// For white noise this quantile is 0.85 deviations, or 0.4 if the noise is clipped at white.
	const quantile, slack = 0.45, 3
	return slack * steps[int(quantile*float64(len(steps)))]
}

// hidesNoise reports whether much of a block is one flat colour, or is clipped at black or white.
func hidesNoise(block *raster.Array) bool {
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

// A reading is the deviation of the flattest blocks in three bands.
type reading struct {
	low, middle, high float64
	unevenness        float64 // how much more the middle band holds in a usual block than in the calmest
	slope             float64 // how much more they hold below the high band than in it
	compressed        bool    // whether they are white up to the high band, which JPEG may have cut
}

// withoutTexture takes from the high band what the slope says is texture.
func (r reading) withoutTexture() float64 {
	if r.high == 0 {
		return 0
	}
	return r.high * math.Sqrt(min(max((1-textureFalloff*r.slope*r.slope)/(1-textureFalloff), 0), 1))
}

func readBlocks(blocks []*raster.Array, mix []float64) reading {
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
	r := reading{low: deviation(low, low), middle: deviation(low, middle), high: deviation(belowHigh, high)}
	r.slope = deviation(belowHigh, belowHigh) / r.high
	r.compressed = r.low < nearlyWhite*r.middle
	slices.SortFunc(energies, func(a, b energy) int { return cmp.Compare(middle(a), middle(b)) })
	r.unevenness = math.Sqrt(middle(energies[len(energies)*3/10]) / middle(energies[len(energies)/100]))
	return r
}

// An energy is the mean of a block's squared coefficients in the low, the middle and the high band.
type energy [3]float64

// energyOf transforms a mix of a block's channels.
func energyOf(block *raster.Array, mix []float64) energy {
	pixels := mixed(block, mix)
	coefficients := transformed(pixels, image.Point{})
	var e, counts energy
	for i, c := range coefficients {
		if band, _ := slices.BinarySearch([]int{middleBand, highBand}, i/Block+i%Block+1); i > 0 {
			counts[band]++
			e[band] += (c*c - e[band]) / counts[band]
		}
	}
	// Noise is in every line of a block, where lettering leaves some blank. The calmest has about half its deviation.
	const slack = 2.5
	if most := slack * slack * calmestLine(pixels); most < e[1] {
		return energy{e[0] * most / e[1], most, e[2] * most / e[1]}
	}
	return e
}

// calmestLine returns the least variance of a row or a column of a block.
func calmestLine(block plane) float64 {
	var sums, squares [2 * Block]float64
	for y, row := range block {
		for x, value := range row {
			for _, line := range [...]int{y, Block + x} {
				sums[line], squares[line] = sums[line]+value, squares[line]+value*value
			}
		}
	}
	least := math.Inf(1)
	for line, sum := range sums {
		least = min(least, (squares[line]-sum*sum/Block)/(Block-1))
	}
	return max(least, 0)
}
