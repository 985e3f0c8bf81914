package fmps

import (
	"image"

	"github.com/fmps/fmps/internal/raster/tiling"
)

// This file turns the numbers of tiles on the canvas into samples.

// emptySample has a part for each region, with no numbers yet.
func (g goal) emptySample(c Config) Sample {
	s := Sample{bounds: image.Rectangle{Max: g.size}, source: g.source}
	for _, region := range g.regions {
		s.parts = append(s.parts, part{region.Bounds, c.array(nil, region.Bounds.Size())})
	}
	return s
}

// finish takes the result out of a canvas of the model's own size, and gives it the input's tones.
func (g goal) finish(s *Sample) {
	if !g.tiled {
		s.parts[0] = part{s.bounds, s.parts[0].cropped(g.content).resized(g.size)}
	}
	for _, p := range s.parts {
		g.source.conform(p.Array)
	}
}

// preview returns a tile of a sample, and its place in the result. It is never larger than the tile.
func (g goal) preview(of Sample, tile tiling.Tile, numbers *Array) (Sample, image.Rectangle) {
	area := tile.Share().Intersect(g.content)
	shown := part{area.Sub(g.content.Min), numbers.cropped(area.Sub(tile.Min))}
	g.source.conform(shown.Array)
	preview := Sample{bounds: shown.bounds, parts: []part{shown}}
	if g.isResized() {
		return preview, of.bounds
	}
	preview.source = of.source
	return preview, shown.bounds
}
