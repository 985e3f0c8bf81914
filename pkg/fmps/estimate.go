package fmps

import (
	"math"
	"slices"
)

// estimateNoise returns the deviation of the white noise in a picture. It takes second differences
// both ways (Immerkær, 1996), which cancel slopes and straight edges, and then their median, which
// the remaining edges hardly move.
func estimateNoise(m measurement) float64 {
	a := m.numbers
	var details []float64
	for c := range a.Shape[0] {
		for y := range a.Shape[1] - 2 {
			for x := range a.Shape[2] - 2 {
				if m.trust[(y+1)*a.Shape[2]+x+1] == 0 {
					continue
				}
				across := func(y int) float32 { return *a.at(c, y, x) - 2**a.at(c, y, x+1) + *a.at(c, y, x+2) }
				details = append(details, math.Abs(float64(across(y)-2*across(y+1)+across(y+2))))
			}
		}
	}
	if len(details) == 0 {
		return 0
	}
	slices.Sort(details)
	const gain, normalMedian = 6, 0.6745 // of the filter on white noise; of a standard normal's magnitude
	return details[len(details)/2] / gain / normalMedian
}
