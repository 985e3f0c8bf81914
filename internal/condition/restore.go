package condition

import (
	"cmp"
	"context"
	"image"
	"math"

	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
)

// The default and the limit of a super-resolution's factor.
const (
	DefaultFactor = 4
	MaxFactor     = 16
)

// Inpaint measures every pixel outside a mask's hole.
func Inpaint(picture, mask image.Image) Condition {
	return restoring(manifest.Inpaint, restoration{picture: picture, factor: 1, mask: &mask, noise: certainNoise})
}

// Upscale is super-resolution.
func Upscale(picture image.Image, factor int) Condition {
	return restoring(manifest.Upscale, restoration{picture: picture, factor: factor, noise: certainNoise})
}

// Deblur is non-blind deconvolution. [NewBlur] checks its last two arguments.
func Deblur(picture image.Image, sigma *float64, kernel image.Image) Condition {
	blurred := func(d degradation, scale float64) (degradation, error) {
		blur, err := NewBlur(sigma, kernel)
		if err != nil {
			return d, err
		}
		blur, err = blur.scaled(scale)
		return d.blurred(blur), err
	}
	return restoring(manifest.Deblur, restoration{picture: picture, factor: 1, degrade: blurred, noise: amplifiedNoise})
}

// Denoise measures every pixel, with noise.
func Denoise(picture image.Image) Condition {
	return restoring(manifest.Denoise, restoration{picture: picture, factor: 1, noise: visibleNoise})
}

// Colorize measures the luma.
func Colorize(picture image.Image) Condition {
	greyed := func(d degradation, _ float64) (degradation, error) { return d.greyed(), nil }
	return restoring(manifest.Colorize, restoration{picture: picture, factor: 1, channels: 1, degrade: greyed})
}

// A restoration is a linear measurement that is itself a picture, and so decides the size of the results.
type restoration struct {
	picture  image.Image
	mask     *image.Image // nil if the whole picture is restored
	factor   int
	channels int // of the picture, unless it has the model's
	// degrade, if set, adds what happened to the picture besides downscaling. It has since been resized by scale.
	degrade func(d degradation, scale float64) (degradation, error)
	// noise, if set, estimates the standard deviation of the picture's noise, in the model's range.
	noise func(*raster.Original, Problem) float64
}

func restoring(task string, r restoration) Condition { return Condition{task: task, kind: &r} }

func restorationsAmong(conditions []Condition) (all []*restoration) {
	for _, c := range conditions {
		if r, is := c.kind.(*restoration); is {
			all = append(all, r)
		}
	}
	return all
}

func certainNoise(o *raster.Original, _ Problem) float64 {
	return raster.EstimateNoise(o.Known()).Certain
}

func visibleNoise(o *raster.Original, p Problem) float64 {
	const faint = 0.002 // of the range
	noise := raster.EstimateNoise(o.Known()).Visible
	if noise < faint*p.Model.Config.Span() {
		p.Notify("almost no noise was found in the picture; if it has some, give its level as the noise option, such as 0.03")
	}
	return noise
}

// amplifiedNoise allows for compression errors, which deconvolution amplifies and no flat block shows.
func amplifiedNoise(o *raster.Original, p Problem) float64 {
	const least = 0.01 // of the range
	noise := raster.EstimateNoise(o.Known()).Visible
	if o.IsArray() {
		return noise
	}
	return max(noise, least*p.Model.Config.Span())
}

// check refuses a factor or a blur that is out of range. It does not look at the picture.
func (r *restoration) check() (err error) {
	if r.degrade != nil {
		_, err = r.degrade(downscaling(1), 1)
	}
	return cmp.Or(limit.Check("factor", r.factor, 1, MaxFactor), err)
}

func (r *restoration) resultSize() (image.Point, error) {
	size, err := raster.SizeOf("picture", r.picture)
	return size.Mul(r.factor), cmp.Or(r.check(), err)
}

// addTo fits the picture to the frame.
func (r *restoration) addTo(_ context.Context, o *Objective, s slot) (err error) {
	if o.Original, err = r.read(s.Problem, o.Size); err != nil {
		return err
	}
	factor, known, scale := r.factorOn(o.Frame), o.Original.Known(), 1.0
	if size := o.Content.Size().Div(factor); size != known.Size {
		scale = math.Sqrt(float64(size.X*size.Y) / float64(known.Size.X*known.Size.Y))
		known = known.Resized(size)
	}
	m := &measurement{degradation: downscaling(factor), hasHole: r.mask != nil}
	m.sigma = r.sigma(o.Original, s.Problem) * min(scale, 1)
	if r.degrade != nil {
		m.degradation, err = r.degrade(m.degradation, scale)
	}
	m.cut = func(tile image.Rectangle) raster.Patch {
		tile = tile.Sub(o.Content.Min)
		return known.Cut(image.Rectangle{tile.Min.Div(factor), tile.Max.Div(factor)}, m.reach)
	}
	o.addMeasurement(s, m)
	return err
}

// read copies the picture and reads the mask, for results of a size.
func (r *restoration) read(p Problem, size image.Point) (*raster.Original, error) {
	c := p.Model.Config
	original, err := raster.NewOriginal(r.picture, cmp.Or(r.channels, c.PictureShape()[0]), [2]float64(c.Range))
	if err == nil && r.mask != nil {
		err = original.SetMask(*r.mask)
	}
	if err != nil || original.IsArray() {
		return original, err
	}
	original.KeepAlpha(size)
	if len(p.Conditions) == 1 && r.channels == 0 { // Another condition may ask for colours, and Colorize does.
		original.KeepGrey()
	}
	if len(restorationsAmong(p.Conditions)) == 1 { // With several, no one picture's gain could be undone.
		original.Brighten()
	}
	return original, nil
}

// sigma returns the noise that the user gave, or else an estimate.
func (r *restoration) sigma(original *raster.Original, p Problem) float64 {
	switch {
	case p.Noise != nil:
		return *p.Noise * p.Model.Config.Span() * float64(original.Gain)
	case r.noise != nil:
		return r.noise(original, p)
	default:
		return 0
	}
}
