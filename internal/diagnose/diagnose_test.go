package diagnose_test

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/fmps/fmps/internal/diagnose"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/pictures"
)

var leaves = pictures.Leaves(image.Pt(200, 200), 1)

func lazy(t *testing.T, picture image.Image) raster.Lazy {
	t.Helper()
	values, err := raster.LazyOf(picture, 3, [2]float64{-1, 1})
	require.NoError(t, err)
	return values
}

func TestCompressionIsFoundFromThePixels(t *testing.T) {
	assert.Nil(t, diagnose.FindJPEG(lazy(t, leaves)))
	for _, quality := range []int{10, 20, 50, 75, 85} {
		compressed := pictures.Compressed(t, leaves, quality)
		for corner, origin := range map[image.Point]image.Point{{}: {}, {3, 14}: {5, 2}} {
			found := diagnose.FindJPEG(lazy(t, compressed.SubImage(image.Rectangle{corner, compressed.Rect.Max})))
			require.NotNil(t, found, quality)
			assert.InDelta(t, quality, found.Quality(), 2)
			assert.Equal(t, origin, found.Origin)
		}
	}
}

func TestARampIsNotCompressed(t *testing.T) {
	for _, slope := range []float64{0.13, 0.3, 0.5, 0.77, 1, 1.41, 2} {
		ramp := image.NewNRGBA(image.Rect(0, 0, 120, 120))
		for i := range 120 * 120 {
			x, y := float64(i%120), float64(i/120)
			ramp.SetNRGBA(i%120, i/120, color.NRGBA{uint8(5 + slope*x), uint8(5 + slope*(y+x/3)*0.7), 77, 255})
		}
		assert.Nil(t, diagnose.FindJPEG(lazy(t, ramp)), slope)
	}
}

func TestBlurIsEstimatedALittleLow(t *testing.T) {
	assert.Zero(t, diagnose.EstimateBlur(lazy(t, leaves), nil))
	for _, sigma := range []float64{1, 2, 4} {
		blurred := lazy(t, leaves).Array(leaves.Rect.Size())
		blur(t, blurred, sigma)
		assert.InEpsilon(t, 0.95*sigma, diagnose.EstimateBlur(lazy(t, raster.NRGBA(blurred)), nil), 0.15)
		compressed := lazy(t, pictures.Compressed(t, blurred, 75))
		assert.InEpsilon(t, 0.9*sigma, diagnose.EstimateBlur(compressed, diagnose.FindJPEG(compressed)), 0.2)
	}
}

func TestASharpSubjectOnASoftGroundIsSharp(t *testing.T) {
	ground := lazy(t, leaves).Array(leaves.Rect.Size())
	blur(t, ground, 4)
	picture := raster.NRGBA(ground)
	draw.Draw(picture, image.Rect(70, 70, 120, 120), leaves, image.Point{}, draw.Src)
	assert.Zero(t, diagnose.EstimateBlur(lazy(t, picture), nil))
}

func TestPrintedMatterIsClean(t *testing.T) {
	random, area := rand.New(rand.NewPCG(1, 1)), image.Rect(0, 0, 160, 160)
	page := image.NewGray(area)
	draw.Draw(page, area, image.NewUniform(color.Gray{Y: 230}), image.Point{}, draw.Src)
	for y := 0; y < 170; y += 10 {
		pen := font.Drawer{Dst: page, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(0, y)}
		for range 24 {
			pen.DrawString(string(rune('A' + random.IntN(26))))
		}
	}
	all := []image.Image{page}
	for _, module := range []int{1, 2, 3, 4} {
		code := image.NewGray(area)
		for i := range 160 * 160 / module / module {
			corner := image.Pt(i%(160/module), i/(160/module)).Mul(module)
			ink := image.NewUniform(color.Gray{Y: uint8(30 + 190*random.IntN(2))})
			draw.Draw(code, image.Rect(0, 0, module, module).Add(corner), ink, image.Point{}, draw.Src)
		}
		all = append(all, code)
	}
	for i, picture := range all {
		assert.Zero(t, diagnose.EstimateNoise(lazy(t, picture), false), i)
		assert.Nil(t, diagnose.FindJPEG(lazy(t, picture)), i)
		assert.Zero(t, diagnose.EstimateBlur(lazy(t, picture), nil), i)
	}
}
