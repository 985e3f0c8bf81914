package fmps

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// The noise is estimated as by Ponomarenko and others (2007). The blocks with the least energy at
// low frequencies are the flattest, and what they hold at high frequencies is noise.
const (
	blockSide  = 8
	mostBlocks = 4096
	highBand   = 9 // the least sum of a high coefficient's two frequencies
)

// noiseLevels has the noise's deviation in the brightness, and then in each difference of colours.
// For white noise, they are all equal to its deviation in one channel.
type noiseLevels []float64

// visible includes film grain and the noise that JPEG leaves, which have no colour. In a sharp
// picture with no flat part, it includes some texture too.
func (l noiseLevels) visible() float64 { return l[0] }

// certain is for tasks in which mistaking texture for noise would do more harm than the reverse.
func (l noiseLevels) certain() float64 { return slices.Min(l) }

func estimateNoise(f field) noiseLevels {
	blocks, levels := unclippedBlocks(f), make(noiseLevels, f.channels)
	if len(blocks) == 0 {
		return levels
	}
	for k, mix := range cosines(f.channels) {
		energies := make([]energy, len(blocks))
		for i, block := range blocks {
			energies[i] = energyOf(block, mix)
		}
		slices.SortFunc(energies, func(a, b energy) int { return cmp.Compare(a.low, b.low) })
		flattest := energies[:min(max(len(energies)/10, 4), len(energies))]
		slices.SortFunc(flattest, func(a, b energy) int { return cmp.Compare(a.high, b.high) })
		const medianShare = 0.968 // of the mean, for a χ² of the band's 21 coefficients
		levels[k] = math.Sqrt(flattest[len(flattest)/2].high / medianShare)
	}
	return levels
}

// unclippedBlocks samples the blocks that are all known. Clipping at black or white hides noise,
// so it passes over those, but a picture that is mostly blank has no noise.
func unclippedBlocks(f field) []*Array {
	stride := max(blockSide/2, int(math.Ceil(math.Sqrt(float64(f.size.X*f.size.Y)/mostBlocks))))
	var all, unclipped []*Array
	blank := 0
	for y := 0; y+blockSide <= f.size.Y; y += stride {
		for x := 0; x+blockSide <= f.size.X; x += stride {
			block := f.copy(image.Rect(x, y, x+blockSide, y+blockSide))
			if slices.Contains(block.trust, 0) || slices.ContainsFunc(block.Values, notFinite) {
				continue
			}
			all = append(all, block.Array)
			if share := clippedShare(block.Array); share < 0.1 {
				unclipped = append(unclipped, block.Array)
			} else if share > 0.9 {
				blank++
			}
		}
	}
	switch {
	case 2*blank > len(all):
		return nil
	case 10*len(unclipped) < len(all):
		return all
	default:
		return unclipped
	}
}

func clippedShare(a *Array) float64 {
	clipped := 0
	for _, value := range a.Values {
		if value == float32(a.Range[0]) || value == float32(a.Range[1]) {
			clipped++
		}
	}
	return float64(clipped) / float64(len(a.Values))
}

// An energy is the sum of a block's squared low coefficients, and the mean of its squared high ones.
type energy struct{ low, high float64 }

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
	var e energy
	highs := 0.0
	for u := range rows {
		for v, wave := range blockCosines {
			switch c := dot(wave, rows[u][:]); {
			case u+v >= highBand:
				e.high, highs = e.high+c*c, highs+1
			case u+v > 0:
				e.low += c * c
			}
		}
	}
	return energy{e.low, e.high / highs}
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
