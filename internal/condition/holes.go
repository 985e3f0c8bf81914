package condition

import (
	"context"
	"image"
	"slices"

	"github.com/fmps/fmps/internal/exemplar"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/raster/tiling"
)

// patchWeight lets the prior redraw a fill's rim, but leaves the rest most of its grain, which the prior would take for
// noise.
const patchWeight = 0.4

// findPatches does so if any hole is too large for a model that sees only tiles. Then it does for all, since the run
// that finishes them is too short to fill any.
func (o *Objective) findPatches() {
	isLarge := func(r tiling.Region) bool { return exemplar.IsLarge(o.Original.Hole, o.Size, r.Bounds) }
	if !o.Tiled || o.Original == nil || o.Original.Hole == nil || o.Original.IsArray() ||
		!slices.ContainsFunc(o.Regions, isLarge) {
		return
	}
	for _, region := range o.Regions {
		hole := exemplar.Find(o.Original.Known(), region.Bounds)
		if hole == nil {
			o.patched = nil
			return
		}
		o.patched = append(o.patched, hole)
	}
}

// fillHoles matches patches anew for each sample.
func (o *Objective) fillHoles(
	ctx context.Context, seed uint64, count int,
) (func(image.Rectangle, int) *raster.Array, error) {
	m := o.measurements[0]
	m.isFilled, m.jpeg, m.sigma = true, nil, 0 // The fill is to be as rough as what surrounds it.
	fills := make([][]*raster.Array, count)
	for sample := range fills {
		for i, hole := range o.patched {
			fill, err := hole.Fill(ctx, o.Regions[i].Bounds, seed, uint64(sample))
			if err != nil {
				return nil, err
			}
			fills[sample] = append(fills[sample], fill)
		}
	}
	return func(tile image.Rectangle, sample int) *raster.Array {
		picture := o.Original.Known()
		for i, fill := range fills[min(sample, count-1)] { // The last batch may have spare samples.
			if bounds := o.Regions[i].Bounds; bounds.Overlaps(tile) {
				picture = picture.Over(fill, bounds.Min)
			}
		}
		return picture.Cut(tile, 0).Array
	}, nil
}
