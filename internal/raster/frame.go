package raster

import (
	"image"

	"github.com/fmps/fmps/internal/raster/tiling"
)

// A Frame places a run's results on the canvas that the model works on. A model that takes tiles has a canvas of the
// results' size. Any other has a fixed canvas, and pictures are letterboxed into that.
type Frame struct {
	Size    image.Point // of a result
	Canvas  image.Point
	Content image.Rectangle // the part of the canvas that becomes the result
	Tiled   bool
	Regions []tiling.Region
	// Original is the picture to paste back, or nil.
	Original *Original
}

// Resized reports whether the model works at another size than the results have.
func (f Frame) Resized() bool { return f.Content.Size() != f.Size }

// NewResult returns an empty result, for tiles to be blended into.
func (f Frame) NewResult() Result {
	r := Result{bounds: image.Rectangle{Max: f.Size}, original: f.Original}
	for _, region := range f.Regions {
		r.pieces = append(r.pieces, piece{bounds: region.Bounds})
	}
	return r
}

// Finish takes a result out of a fixed canvas, and gives it the original's tones.
func (f Frame) Finish(r Result) {
	if !f.Tiled {
		r.pieces[0] = piece{r.bounds, r.pieces[0].Cropped(f.Content).Resized(f.Size)}
	}
	for _, p := range r.pieces {
		f.Original.restoreTones(p.Array)
	}
}

// Preview returns one tile as a result, and where it lies in the whole. It is never larger than the tile.
func (f Frame) Preview(tile tiling.Tile, values *Array) (Result, image.Rectangle) {
	area := tile.Share().Intersect(f.Content)
	shown := piece{area.Sub(f.Content.Min), values.Cropped(area.Sub(tile.Min))}
	f.Original.restoreTones(shown.Array)
	preview := Result{bounds: shown.bounds, pieces: []piece{shown}}
	if f.Resized() {
		return preview, image.Rectangle{Max: f.Size}
	}
	preview.original = f.Original
	return preview, shown.bounds
}
