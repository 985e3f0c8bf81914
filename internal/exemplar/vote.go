package exemplar

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/raster"
)

// window is the weight of a vote, by its distance from the patch's centre along one axis.
var window = [2*radius + 1]float32{0.02, 0.15, 0.6, 1, 0.6, 0.15, 0.02}

// vote sets each pixel of the hole to what the patches over it say.
func (f *field) vote() {
	f.tally(func(depth uint16) bool { return depth > 0 }, func(i int, mean pixel) { f.pixels[i] = mean })
}

// tally reports a weighted mean of the matches for the pixels of some depths. Good matches count more, and so do those
// nearer to the rim.
func (f *field) tally(wanted func(depth uint16) bool, report func(i int, mean pixel)) {
	const perDepth, deepest, least = 1.3, 30, 1e-20
	var distances []int
	for _, m := range f.matches {
		if m.isTarget && m.distance < math.MaxInt32 {
			distances = append(distances, m.distance)
		}
	}
	slices.Sort(distances)
	usual := 1.0
	if len(distances) > 0 {
		usual += float64(distances[len(distances)*3/4])
	}
	type votes struct {
		sums   [len(pixel{})]float32
		weight float32
	}
	// Only the rows that a patch can still reach are kept.
	rows := len(window) * f.size.X
	tallies, settled := make([]votes, rows), 0
	settle := func(end int) {
		for ; settled < end; settled++ {
			if t := &tallies[settled%rows]; t.weight > 0 {
				var mean pixel
				for c, sum := range t.sums {
					mean[c] = uint8(sum/t.weight + 0.5)
				}
				report(settled, mean)
				*t = votes{}
			}
		}
	}
	for k, m := range f.matches {
		if !m.isTarget {
			continue
		}
		centre := f.centre(k)
		settle((centre.Y - radius) * f.size.X)
		depth := float64(min(f.depth[f.index(centre)], deepest))
		weight := float32(max(math.Exp(-float64(m.distance)/(2*usual))*math.Pow(perDepth, -depth), least))
		for y, down := range window {
			for x, across := range window {
				if i := f.index(centre.Add(image.Pt(x-radius, y-radius))); wanted(f.depth[i]) {
					t, w := &tallies[i%rows], weight*down*across
					t.weight += w
					for c, value := range f.pixels[i+f.index(m.offset)] {
						t.sums[c] += w * float32(value)
					}
				}
			}
		}
	}
	settle(len(f.pixels))
}

// shading returns what to add to the fill within some bounds, for it to meet its rim without a step in tone. That is
// how far off the matches are on the known side, carried smoothly over the hole.
func (f *field) shading(bounds image.Rectangle, channels int) *raster.Array {
	const most = 16 // levels. More is an edge that was matched badly, and would bleed.
	misses := map[int]pixel{}
	f.tally(func(depth uint16) bool { return depth == 0 }, func(i int, mean pixel) { misses[i] = mean })
	read := func(x, y int, into []float32) float32 {
		i := f.index(bounds.Min.Add(image.Pt(x, y)))
		mean, isOnRim := misses[i]
		if !isOnRim {
			return 0
		}
		for c := range into {
			into[c] = min(max(float32(f.pixels[i][c])-float32(mean[c]), -most), most)
		}
		return 1
	}
	rim := raster.Lazy{Size: bounds.Size(), Channels: channels, Range: [2]float64{-most, most}, Read: read}
	return rim.Cut(image.Rectangle{Max: bounds.Size()}, 0).Array
}
