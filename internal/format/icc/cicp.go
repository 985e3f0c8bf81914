package icc

import "math"

// FromCICP returns the primaries and the transfer that ITU-T H.273 numbers so. What is not listed here is shown
// as sRGB, which is how browsers show BT.709 too. A profile has no room for HDR, so its highlights are rolled off.
func FromCICP(primaries, transfer int) (Chromaticities, Transfer) {
	chromaticities, toLinear := SRGBPrimaries, Transfer(SRGBTransfer)
	switch primaries {
	case 9: // BT.2020
		chromaticities = Chromaticities{d65, {0.708, 0.292}, {0.17, 0.797}, {0.131, 0.046}}
	case 11: // DCI-P3
		chromaticities = Chromaticities{{0.314, 0.351}, {0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}}
	case 12: // Display P3
		chromaticities = Chromaticities{d65, {0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}}
	}
	switch transfer {
	case 4:
		toLinear = Gamma(2.2)
	case 5:
		toLinear = Gamma(2.8)
	case 8:
		toLinear = Gamma(1)
	case 16:
		toLinear = func(x float64) float64 { return rollOff(pqNits(x)) }
	case 18:
		toLinear = func(x float64) float64 { return rollOff(hlgNits(x)) }
	}
	return chromaticities, toLinear
}

// pqNits is the EOTF of BT.2100's perceptual quantizer.
func pqNits(x float64) float64 {
	const m1, m2, c1, c2, c3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
	root := math.Pow(x, 1/m2)
	return 10_000 * math.Pow(max(root-c1, 0)/(c2-c3*root), 1/m1)
}

// hlgNits is the EOTF of BT.2100's hybrid log-gamma, for a grey on a display of 1,000 nits.
func hlgNits(x float64) float64 {
	const a, b, c = 0.17883277, 0.28466892, 0.55991073
	scene := x * x / 3
	if x > 0.5 {
		scene = (math.Exp((x-c)/a) + b) / 12
	}
	return 1000 * math.Pow(scene, 1.2)
}

// rollOff is linear up to half of HDR's reference white, and from there approaches 1.
func rollOff(nits float64) float64 {
	const referenceWhite = 203
	if light := nits / referenceWhite; light > 0.5 {
		return 1 - 0.25/light
	}
	return nits / referenceWhite
}
