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
	return restoring(manifest.Inpaint, restoration{picture: picture, factor: 1, mask: &mask})
}

// Upscale is super-resolution.
func Upscale(picture image.Image, factor int) Condition {
	return restoring(manifest.Upscale, restoration{picture: picture, factor: factor})
}

// Deblur is deconvolution. [NewBlur] checks its last two arguments. With neither, the blur is estimated.
func Deblur(picture image.Image, sigma *float64, kernel image.Image) Condition {
	return restoring(manifest.Deblur, restoration{picture: picture, factor: 1, sigma: sigma, kernel: kernel})
}

// Denoise measures every pixel, with noise.
func Denoise(picture image.Image) Condition {
	return restoring(manifest.Denoise, restoration{picture: picture, factor: 1})
}

// Colorize measures the luma, and the chroma under the strokes of any layer of hints.
func Colorize(picture, hints image.Image) Condition {
	return restoring(manifest.Colorize, restoration{picture: picture, factor: 1, hints: hints})
}

// A restoration is a linear measurement that is itself a picture, and so decides the size of the results.
type restoration struct {
	picture image.Image
	mask    *image.Image // nil if the whole picture is restored
	factor  int
	sigma   *float64 // of a blur
	kernel  image.Image
	hints   image.Image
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

// check refuses a factor or a blur that is out of range. It does not look at the picture.
func (r *restoration) check() (err error) {
	_, err = NewBlur(r.sigma, r.kernel)
	return cmp.Or(limit.Check("factor", r.factor, 1, MaxFactor), err)
}

func (r *restoration) resultSize() (image.Point, error) {
	size, err := raster.SizeOf("picture", r.picture)
	return size.Mul(r.factor), cmp.Or(r.check(), err)
}

// addTo fits the picture to the frame.
func (r *restoration) addTo(_ context.Context, o *Objective, s slot) (err error) {
	if o.Original, err = r.read(s, o.Size); err != nil {
		return err
	}
	found, err := r.examine(o.Original, s)
	if err != nil {
		return err
	}
	known := o.Original.Known()
	if found.blur != nil && o.Tiled && !o.Original.IsArray() {
		known = found.blur.doubtingTheBorder(known)
	}
	m, scale := r.measure(o.Frame, known)
	m.hasHole, m.sigma = r.mask != nil, found.noise*min(scale, 1)
	if found.blur != nil {
		blur, err := found.blur.scaled(scale)
		if err != nil {
			return err
		}
		m.degradation = m.blurred(blur)
	}
	if s.task == manifest.Colorize {
		m.degradation = m.greyed()
	}
	if found.jpeg != nil && scale == 1 {
		m.jpeg = newQuantization(found.jpeg, o.Content.Min.Div(-m.factor), known.Channels, known.Span())
		m.artefacts = found.jpeg.Error() * known.Span()
	}
	o.addMeasurement(s, m)
	if r.hints != nil {
		return r.addHints(o, s)
	}
	return nil
}

// measure returns the measurement of a picture of the restoration's size, and the scale by which that was resized.
func (r *restoration) measure(f raster.Frame, known raster.Lazy) (m *measurement, scale float64) {
	factor, scale := r.factorOn(f), 1.0
	if size := f.Content.Size().Div(factor); size != known.Size {
		scale = math.Sqrt(float64(size.X*size.Y) / float64(known.Size.X*known.Size.Y))
		known = known.Resized(size)
	}
	m = &measurement{degradation: downscaling(factor)}
	m.cut = func(tile image.Rectangle) raster.Patch {
		tile = tile.Sub(f.Content.Min)
		return known.Cut(image.Rectangle{tile.Min.Div(factor), tile.Max.Div(factor)}, m.reach)
	}
	return m, scale
}

// read copies the picture and reads the mask, for results of a size.
func (r *restoration) read(p slot, size image.Point) (*raster.Original, error) {
	c := p.Model.Config
	channels := c.PictureShape()[0]
	if p.task == manifest.Colorize {
		channels = 1
	}
	original, err := raster.NewOriginal(r.picture, channels, [2]float64(c.Range))
	if err == nil && r.mask != nil {
		err = original.SetMask(*r.mask)
	}
	if err != nil || original.IsArray() {
		return original, err
	}
	original.KeepAlpha(size)
	if len(p.Conditions) == 1 && p.task != manifest.Colorize { // Another condition may ask for colours, and Colorize does.
		original.KeepGrey()
	}
	if len(restorationsAmong(p.Conditions)) == 1 { // With several, no one picture's gain could be undone.
		original.Brighten()
	}
	return original, nil
}
