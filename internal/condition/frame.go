package condition

import (
	"fmt"
	"image"
	"math"

	"github.com/fmps/fmps/internal/diagnose"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/raster/tiling"
)

// MaxTotalPixels is for all of a run's results together. That is what fits in a wasm's memory.
const MaxTotalPixels = 150_000_000

// newFrame takes the results' size from the pictures that are restored, or else from the model.
func newFrame(c manifest.Config, conditions []Condition, count int) (raster.Frame, error) {
	f, restorations := raster.Frame{Size: c.Size(), Canvas: c.Size(), Tiled: c.Tiles != nil}, restorationsAmong(conditions)
	for i, r := range restorations {
		size, err := r.resultSize()
		if err != nil {
			return f, err
		}
		if i > 0 && size != f.Size {
			return f, fmt.Errorf("one condition asks for a result of %dx%d, and another for %dx%d",
				f.Size.X, f.Size.Y, size.X, size.Y)
		}
		f.Size = size
	}
	if f.Tiled {
		f.Canvas, f.Content = f.Size, image.Rectangle{Max: f.Size}
	} else {
		f.Content = letterbox(f, restorations)
	}
	return f, checkResults(count, c.PictureShape()[0], f.Size)
}

// letterbox keeps the results' proportions on a fixed canvas, as far as whole measured pixels allow.
func letterbox(f raster.Frame, restorations []*restoration) image.Rectangle {
	unit, scale := 1, raster.FitScale(f.Size, f.Canvas)
	for _, r := range restorations {
		unit = lcm(unit, r.factorOn(f))
	}
	fit := func(side int) int { return max(int(math.Round(float64(side)*scale/float64(unit))), 1) * unit }
	fitted := image.Pt(fit(f.Size.X), fit(f.Size.Y))
	return image.Rectangle{Max: fitted}.Add(f.Canvas.Sub(fitted).Div(2 * unit).Mul(unit))
}

// checkResults counts a pixel with more than three channels as several.
func checkResults(count, channels int, size image.Point) error {
	const mega = 1_000_000
	pixels := float64(size.X) * float64(size.Y) * max(float64(channels)/3, 1)
	switch {
	case pixels > raster.MaxPixels:
		return fmt.Errorf("the result would be %dx%d in %d channels, over the limit of %d megapixels in three",
			size.X, size.Y, channels, raster.MaxPixels/mega)
	case max(size.X, size.Y) > raster.MaxSide:
		return fmt.Errorf("the result is %w", raster.CheckSize(size))
	case pixels*float64(count) > MaxTotalPixels:
		return fmt.Errorf("%d results of %dx%d are over the limit of %d megapixels in all",
			count, size.X, size.Y, MaxTotalPixels/mega)
	default:
		return nil
	}
}

// factorOn returns how many of the canvas's pixels lie along one of the picture's. On a fixed canvas, a small picture
// counts as a downscaled view of it, since enlarging the picture would ask the model to reproduce a blur.
func (r *restoration) factorOn(f raster.Frame) int {
	if f.Tiled {
		return r.factor
	}
	ideal := raster.FitScale(r.picture.Bounds().Size(), f.Canvas)
	miss := func(factor int) float64 { return math.Abs(math.Log(float64(factor) / ideal)) }
	best := 1
	for factor := 2; factor <= MaxFactor; factor++ {
		if f.Canvas.X%factor == 0 && f.Canvas.Y%factor == 0 && miss(factor) < miss(best) {
			best = factor
		}
	}
	return best
}

// cutIntoTiles sets the frame's regions. Conditions that are not local must see the whole canvas at once.
func (o *Objective) cutIntoTiles(local bool) (err error) {
	if !o.Tiled {
		o.Regions = []tiling.Region{tiling.Single(image.Rectangle{Max: o.Canvas})}
		return nil
	}
	c := o.model.Config
	rules := tiling.Rules{Largest: c.Size(), Unit: c.Tiles.Multiple, Margin: c.Tiles.Margin}
	for _, m := range o.measurements {
		rules.Unit, rules.Reach = lcm(rules.Unit, m.factor), max(rules.Reach, m.reach*m.factor)
		if m.jpeg != nil { // Its blocks then lie alike in every tile.
			rules.Unit = lcm(rules.Unit, diagnose.Block*m.factor)
		}
	}
	if local && o.Original != nil && o.Original.Hole != nil {
		o.Regions, err = rules.Around(o.Size, o.Original.Hole)
		return err
	}
	whole, err := rules.Whole(o.Size)
	if err == nil && !local && whole.Tiles[0].Rectangle != whole.Bounds {
		return fmt.Errorf("a guide, or a condition of your own, cannot be cut into tiles, "+
			"so the result must be at most %dx%d, in multiples of %d, but is %dx%d",
			rules.Largest.X, rules.Largest.Y, rules.Unit, o.Size.X, o.Size.Y)
	}
	o.Regions = []tiling.Region{whole}
	return err
}

func lcm(a, b int) int {
	multiple := a
	for multiple%b != 0 {
		multiple += a
	}
	return multiple
}
