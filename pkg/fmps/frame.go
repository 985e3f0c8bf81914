package fmps

import (
	"image"
	"math"

	"github.com/fmps/fmps/internal/raster/tiling"
	"github.com/fmps/fmps/pkg/graph"
)

// A frame says where the results lie on the canvas that the model works on. A model with [Tiles]
// has a canvas of the results' size. Any other has its own size, and pictures are fitted into that.
type frame struct {
	size    image.Point // of a result
	canvas  image.Point
	content image.Rectangle // the part of the canvas that becomes the result
	tiled   bool
	regions []tiling.Region
	// restorations counts the conditions whose pictures set the size.
	restorations int
}

func (c Config) frameFor(conditions []Condition, count int) frame {
	f := frame{size: c.size(), canvas: c.size(), tiled: c.Tiles != nil}
	var restorations []*restoration
	for _, condition := range conditions {
		if r, restores := condition.demand.(*restoration); restores {
			size := r.resultSize()
			if len(restorations) > 0 && size != f.size {
				graph.Refuse("one condition asks for a result of %dx%d, and another for %dx%d", f.size.X, f.size.Y, size.X, size.Y)
			}
			f.size, restorations = size, append(restorations, r)
		}
	}
	must(checkResults(count, c.PictureShape()[0], f.size))
	f.restorations = len(restorations)
	if f.tiled {
		f.canvas, f.content = f.size, image.Rectangle{Max: f.size}
		return f
	}

	// The content keeps the results' proportions, as far as whole measured pixels allow.
	unit := 1
	for _, r := range restorations {
		unit = lcm(unit, f.factorOf(r))
	}
	scale := min(float64(f.canvas.X)/float64(f.size.X), float64(f.canvas.Y)/float64(f.size.Y))
	fit := func(side int) int { return max(int(math.Round(float64(side)*scale/float64(unit))), 1) * unit }
	fitted := image.Pt(fit(f.size.X), fit(f.size.Y))
	f.content = image.Rectangle{Max: fitted}.Add(f.canvas.Sub(fitted).Div(2 * unit).Mul(unit))
	return f
}

func (f frame) isResized() bool { return f.content.Size() != f.size }

// factorOf returns how many of the canvas's pixels lie along one of a picture's. A small picture
// counts as a shrunk view of the canvas, since enlarging it would ask the model for a blur.
func (f frame) factorOf(r *restoration) int {
	if f.tiled {
		return r.factor
	}
	size := r.picture.Bounds().Size()
	ideal := min(float64(f.canvas.X)/float64(size.X), float64(f.canvas.Y)/float64(size.Y))
	miss := func(factor int) float64 { return math.Abs(math.Log(float64(factor) / ideal)) }
	best := 1
	for factor := 2; factor <= MaxFactor; factor++ {
		if f.canvas.X%factor == 0 && f.canvas.Y%factor == 0 && miss(factor) < miss(best) {
			best = factor
		}
	}
	return best
}

// cutIntoTiles sets the regions. Unless the conditions are local, they must see the canvas whole.
func (g *goal) cutIntoTiles(c Config, local bool) {
	if !g.tiled {
		g.regions = []tiling.Region{tiling.Single(image.Rectangle{Max: g.canvas})}
		return
	}
	rules := tiling.Rules{Largest: c.size(), Unit: c.Tiles.Multiple, Margin: c.Tiles.Margin}
	for _, m := range g.measurements {
		rules.Unit, rules.Reach = lcm(rules.Unit, m.factor), max(rules.Reach, m.reach*m.factor)
	}
	var err error
	if local && g.source != nil && g.source.hole != nil {
		g.regions, err = rules.Around(g.size, g.source.hole)
		must(err)
		return
	}
	whole, err := rules.Whole(g.size)
	must(err)
	if !local && whole.Tiles[0].Rectangle != whole.Bounds {
		graph.Refuse("a guide, or a condition of your own, cannot be cut into tiles, so the result must be at most %dx%d, in multiples of %d, but is %dx%d",
			rules.Largest.X, rules.Largest.Y, rules.Unit, g.size.X, g.size.Y)
	}
	g.regions = []tiling.Region{whole}
}

func lcm(a, b int) int {
	multiple := a
	for multiple%b != 0 {
		multiple += a
	}
	return multiple
}
