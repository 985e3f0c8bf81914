package diagnose

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/raster"
)

// YCbCr has JPEG's three mixes of red, green and blue.
var YCbCr = [][]float64{raster.LumaWeights, {-0.168736, -0.331264, 0.5}, {0.5, -0.418688, -0.081312}}

// A Table has a quantisation step for each of a block's coefficients, row by row, in levels of 255.
type Table [Block * Block]float64

// These are the tables of ITU-T T.81, annex K, which most encoders scale.
var (
	standardLuma = Table{
		16, 11, 10, 16, 24, 40, 51, 61,
		12, 12, 14, 19, 26, 58, 60, 55,
		14, 13, 16, 24, 40, 57, 69, 56,
		14, 17, 22, 29, 51, 87, 80, 62,
		18, 22, 37, 56, 68, 109, 103, 77,
		24, 35, 55, 64, 81, 104, 113, 92,
		49, 64, 78, 87, 103, 121, 120, 101,
		72, 92, 95, 98, 112, 100, 103, 99,
	}
	// Its other steps are all coarsestChroma.
	standardChroma = [4][4]float64{{17, 18, 24, 47}, {18, 21, 26, 66}, {24, 26, 56, 99}, {47, 66, 99, 99}}
)

const coarsestChroma = 99

// A JPEG is the last compression that a picture went through.
type JPEG struct {
	// Origin is a corner of a block. It is zero unless the picture has been cropped or turned.
	Origin image.Point
	// Luma and Chroma are for blocks at the picture's own size. Chroma that was subsampled has equivalent steps.
	Luma, Chroma Table
	// Scale is the steps' size beside the standard ones, which are quality 50.
	Scale float64
}

// Quality is libjpeg's number for the scale.
func (j *JPEG) Quality() int {
	if j.Scale > 1 {
		return int(math.Round(50 / j.Scale))
	}
	return int(math.Round(100 - 50*j.Scale))
}

// Error is the usual size of what the compression changed in a photograph, where black to white is 1.
func (j *JPEG) Error() float64 { return 0.035 * math.Sqrt(j.Scale) }

// FindJPEG returns nil unless the blocks' coefficients lie on a lattice. None is left by a quality above about 90, or
// once a picture has been resized.
func FindJPEG(picture raster.Lazy) *JPEG {
	if picture.Channels != 1 && picture.Channels != len(YCbCr) {
		return nil
	}
	origin := findGrid(picture)
	blocks := knownSquares(picture, Block, origin, Block, mostBlocks)
	// A pixel that the decoder clamped moves all coefficients off the lattice. But in a saturated picture most blocks
	// have one, and red or blue moves the luma little.
	green := picture.Channels / 2
	for _, channels := range slices.Compact([][2]int{{0, picture.Channels}, {green, green + 1}}) {
		isClamped := func(block *raster.Array) bool {
			values := block.Values[channels[0]*Block*Block : channels[1]*Block*Block]
			return slices.Min(values) <= float32(block.Range[0]) || slices.Max(values) >= float32(block.Range[1])
		}
		if j := findTables(picture, slices.DeleteFunc(slices.Clone(blocks), isClamped)); j != nil {
			j.Origin = origin
			return j
		}
	}
	return nil
}

func findTables(picture raster.Lazy, blocks []*raster.Array) *JPEG {
	j, found := &JPEG{}, findSteps(blocks, inLevels(lumaMix(picture.Channels), picture))
	var ratios []float64
	for i, step := range found {
		if step > 0 && i/Block+i%Block <= 4 {
			ratios = append(ratios, step/standardLuma[i])
		}
	}
	if found[1] == 0 && found[Block] == 0 || len(ratios) < 2 {
		return nil
	}
	slices.Sort(ratios)
	j.Scale = ratios[len(ratios)/2]

	// Only chroma that was not subsampled has a lattice on this grid.
	subsampling := 2
	if picture.Channels > 1 {
		if steps := findSteps(blocks, inLevels(YCbCr[1], picture)); steps[1] > 0 && steps[Block] > 0 {
			subsampling = 1
		}
	}
	for i := range j.Luma {
		j.Luma[i], j.Chroma[i] = found[i], coarsestChroma
		if found[i] == 0 { // Nearly all of these coefficients were zero.
			j.Luma[i] = min(j.Scale*standardLuma[i], math.MaxUint8)
		}
		if v, u := subsampling*(i/Block), subsampling*(i%Block); max(u, v) < len(standardChroma) {
			j.Chroma[i] = standardChroma[v][u]
		}
		j.Chroma[i] = min(j.Scale*j.Chroma[i], math.MaxUint8) * float64(subsampling)
	}
	return j
}

func inLevels(mix []float64, picture raster.Lazy) []float64 {
	scaled := make([]float64, len(mix))
	for c, weight := range mix {
		scaled[c] = weight * math.MaxUint8 / picture.Span()
	}
	return scaled
}

// findGrid returns the origin at which the most coefficients are zero, as Nikoukhah and others (2021) do.
func findGrid(picture raster.Lazy) (origin image.Point) {
	const windows = 150
	var zeros [Block * Block]int
	for _, window := range knownSquares(picture, 2*Block, image.Point{}, Block, windows) {
		luma := mixed(window, inLevels(lumaMix(picture.Channels), picture))
		for i := range zeros {
			for _, c := range transformed(luma, image.Pt(i%Block, i/Block)) {
				if math.Abs(c) < 0.5 {
					zeros[i]++
				}
			}
		}
	}
	best := slices.Index(zeros[:], slices.Max(zeros[:]))
	return image.Pt(best%Block, best/Block)
}

// findSteps leaves 0 where there is too little evidence, and for the mean.
func findSteps(blocks []*raster.Array, mix []float64) (steps Table) {
	const fewestBlocks, mostValues, leastStep = 20, 300, 2
	var distinct [][]float64 // A drawing repeats its blocks, and a few values always fit some lattice.
	for _, block := range blocks {
		distinct = append(distinct, transformed(mixed(block, mix), image.Point{}))
	}
	slices.SortStableFunc(distinct, func(a, b []float64) int { return slices.Compare(a[1:], b[1:]) })
	distinct = slices.CompactFunc(distinct, func(a, b []float64) bool { return slices.Equal(a[1:], b[1:]) })
	for i := 1; i < len(steps) && len(distinct) >= fewestBlocks; i++ {
		var values []float64
		for k := 0; k < len(distinct) && len(values) < mostValues; k++ {
			const scatter = 7919 // a prime, which spreads the choice over the sorted blocks
			if c := math.Abs(distinct[k*scatter%len(distinct)][i]); c > leastStep-0.5 {
				values = append(values, c)
			}
		}
		if len(values) == 0 {
			continue
		}
		best, largest := convincing, slices.Max(values)
		for step := leastStep; step <= min(int(largest)+1, math.MaxUint8); step++ {
			if evidence := evidenceFor(float64(step), values); evidence > best {
				best, steps[i] = evidence, float64(step)
			}
		}
		// A smooth ramp has one value for its slope in every block, and that alone is no lattice.
		isSlope := i == 1 || i == Block
		if isSlope && steps[i] > 0 && largest-slices.Min(values) < max(steps[i]/2, 3) {
			steps[i] = 0
		}
	}
	return steps
}

// convincing is the log of the odds at which a lattice is believed.
const convincing = 16.0

// evidenceFor returns the log of the odds that values are rounded multiples of a step, rather than spread evenly.
func evidenceFor(step float64, values []float64) (total float64) {
	const deviation, strays = 0.35, 0.1 // Rounding the pixels moves a coefficient by about 0.3.
	peak := (1 - strays) * step / (deviation * math.Sqrt(2*math.Pi))
	for _, value := range values {
		miss := (value - step*max(math.Round(value/step), 1)) / deviation
		if math.Abs(miss) > 5 {
			total += -math.Ln10 // the log of strays
		} else {
			total += math.Log(strays + peak*math.Exp(-miss*miss/2))
		}
	}
	return total
}
