package diagnose

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/raster"
)

// A sharp photograph's power falls as a power of the frequency f, and a Gaussian blur multiplies it by
// exp(-(2πσf)²). So σ² is one coefficient of a linear fit to the log of the spectrum.
const (
	// The exponent of that power law, and its spread among pictures.
	usualFalloff, falloffSpread = 2.4, 0.45
	// ringSpread is that of the log of one ring's power about the law.
	ringSpread = 1.0 / 3
	// ownSoftness is the σ² that even a sharp photograph has.
	ownSoftness = 0.02
	// Too wide a blur ruins a picture, and too narrow a one only helps less. So the estimate is lowered by this many
	// standard errors.
	caution = 1.5
	// leastBlur is the narrowest σ that is worth undoing.
	leastBlur = 0.5

	rings                             = 24
	lowestFrequency, highestFrequency = 0.02, 0.5 // in cycles a pixel
	// The spectrum is the mean of windows of up to this side.
	widestWindow, narrowestWindow, mostWindows = 128, 32, 49
)

// EstimateBlur returns the standard deviation of a Gaussian that the picture can safely be deconvolved by, or 0 if it
// is sharp. The sharpest part and the sharpest direction decide. The JPEG may be nil.
func EstimateBlur(picture raster.Lazy, jpeg *JPEG) float64 {
	var windows []*raster.Array // A cut-out may have room only for small ones.
	for side := min(widestWindow, picture.Size.X, picture.Size.Y); side >= narrowestWindow && windows == nil; side /= 2 {
		windows = knownSquares(picture, side, image.Point{}, side/2, mostWindows)
	}
	if len(windows) == 0 || hasHardEdge(windows) {
		return 0
	}
	spectra, floor := spectraOf(windows, inLevels(lumaMix(picture.Channels), picture))
	floor = max(floor, 0.4) // Below that lie the contours that rounding leaves, and the side lobes of a defocus.
	if jpeg != nil {
		floor = max(floor, jpeg.Luma[1]*jpeg.Luma[Block]/15)
	}
	variance := spectra[0].blurVariance(floor)
	for _, sector := range spectra[1:] { // A sector has fewer coefficients, and so gets some slack.
		variance = min(variance, 1.3*sector.blurVariance(floor)+0.15)
	}
	if variance -= ownSoftness; variance < leastBlur*leastBlur {
		return 0
	}
	return math.Sqrt(variance)
}

// hasHardEdge reports whether neighbouring pixels span most of the picture's contrast, which no blur would leave. The
// spectrum of a code or of pixel art falls as if it were blurred.
func hasHardEdge(windows []*raster.Array) bool {
	const share = 0.8 // A thin line keeps 0.64 under a sigma of 0.7.
	darkest, brightest, step := math.Inf(1), math.Inf(-1), 0.0
	for _, window := range windows {
		for _, row := range mixed(window, lumaMix(window.Shape[0])) {
			darkest, brightest = min(darkest, slices.Min(row)), max(brightest, slices.Max(row))
			for x := range len(row) - 1 {
				step = max(step, math.Abs(row[x+1]-row[x]))
			}
		}
	}
	return step >= share*(brightest-darkest)
}

// A spectrum has sums over rings of geometrically growing frequency.
type spectrum [rings]struct{ power, frequency, count float64 }

// spectraOf returns the spectrum of all directions, and then those across, diagonally and down. The floor is the power
// of the noise, as the corners of the quieter windows show it.
func spectraOf(windows []*raster.Array, mix []float64) (spectra [4]spectrum, floor float64) {
	side := windows[0].Shape[1]
	basis, taper := filter.Cosines(side), make([]float64, side)
	for i := range taper { // Hann's, with a mean square of 1
		taper[i] = (1 - math.Cos(2*math.Pi*(float64(i)+0.5)/float64(side))) / math.Sqrt(1.5)
		for _, wave := range basis {
			wave[i] *= taper[i]
		}
	}
	corners := make([]float64, len(windows))
	for w, window := range windows {
		inCorner := 0.0
		for i, c := range separable(centred(mixed(window, mix), taper), image.Point{}, basis) {
			u, v := float64(i%side), float64(i/side)
			f := math.Hypot(u, v) / float64(2*side)
			if f >= highestFrequency {
				inCorner++
				corners[w] += (c*c - corners[w]) / inCorner
			} else if f >= lowestFrequency {
				ring := int(rings * math.Log(f/lowestFrequency) / math.Log(highestFrequency/lowestFrequency))
				for _, s := range []int{0, 1 + int(math.Round(math.Atan2(v, u)/(math.Pi/4)))} {
					r := &spectra[s][ring]
					r.power, r.frequency, r.count = r.power+c*c, r.frequency+f, r.count+1
				}
			}
		}
	}
	slices.Sort(corners)
	return spectra, corners[len(corners)/4]
}

// centred subtracts the mean under a taper.
func centred(p plane, taper []float64) plane {
	mean, total := 0.0, 0.0
	for y, row := range p {
		mean, total = mean+taper[y]*dot(taper, row), total+taper[y]
	}
	for _, row := range p {
		for x := range row {
			row[x] -= mean / (total * total)
		}
	}
	return p
}

// blurVariance fits the rings that stand clear of the floor, and returns a cautious σ².
func (s *spectrum) blurVariance(floor float64) float64 {
	const margin, fewestRings = 1.8, 4
	// A point is -log f, -(2πf)² and the log of the power.
	var points [][3]float64
	var mean [3]float64
	for _, r := range s {
		if r.count == 0 {
			continue
		}
		if r.power < margin*floor*r.count {
			break
		}
		f := r.frequency / r.count
		points = append(points, [3]float64{-math.Log(f), -4 * math.Pi * math.Pi * f * f, math.Log(r.power/r.count - floor)})
		for k, x := range points[len(points)-1] {
			mean[k] += (x - mean[k]) / float64(len(points))
		}
	}
	if len(points) < fewestRings {
		return 0
	}
	moment := func(j, k int) (sum float64) {
		for _, p := range points {
			sum += (p[j] - mean[j]) * (p[k] - mean[k]) / (ringSpread * ringSpread)
		}
		return sum
	}
	const prior = 1 / (falloffSpread * falloffSpread)
	a, b := moment(0, 0)+prior, moment(0, 1)
	precision := moment(1, 1) - b*b/a
	return (moment(1, 2)-b/a*(moment(0, 2)+prior*usualFalloff))/precision - caution/math.Sqrt(precision)
}
