package scenario

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/draw"

	"github.com/fmps/fmps/internal/raster"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

func (do Client) masks(t *testing.T) {
	hole, picture, random := image.Rect(5, 3, 22, 19), saved(drawn(width, height, quarters)), rand.New(rand.NewPCG(1, 0))
	clean := maskOf(hole, grey(255), grey(0))
	var compressed bytes.Buffer
	require.NoError(t, jpeg.Encode(&compressed, clean, &jpeg.Options{Quality: 50}))
	want := do.must(t, inpainting(picture, saved(clean)))
	for name, mask := range map[string]File{
		"JPEG":           {"mask.jpg", compressed.Bytes()},
		"zeros and ones": saved(maskOf(hole, grey(1), grey(0))),
		"alpha only":     saved(maskOf(hole, color.NRGBA{}, grey(0))),
		"noisy": saved(drawn(width, height, func(x, y int) color.NRGBA {
			return grey(clean.NRGBAAt(x, y).R ^ uint8(random.IntN(4)))
		})),
		"red strokes":         saved(maskOf(hole, color.NRGBA{230, 20, 40, 255}, color.NRGBA{})),
		"black strokes":       saved(maskOf(hole, grey(0), color.NRGBA{})),
		"translucent strokes": saved(maskOf(hole, color.NRGBA{255, 240, 0, 100}, color.NRGBA{})),
	} {
		assert.Equal(t, want, do.must(t, inpainting(picture, mask)), name)
	}
}

// repeatedInpainting has a soft edge of alpha, which a canvas would change.
func (do Client) repeatedInpainting(t *testing.T) {
	original := drawn(width, height, func(x, y int) color.NRGBA {
		return color.NRGBA{uint8(5*x + 1), uint8(7*y + 3), 77, uint8(255 - 5*x)}
	})
	current, holes := original, image.Rectangle{}
	for i := range 10 {
		hole := image.Rect(4*i, 4, 4*i+4, 8)
		next := do.must(t, inpainting(saved(current), saved(maskOf(hole, grey(255), grey(0)))))
		require.NotEqual(t, current, next)
		current, holes = next, holes.Union(hole)
	}
	for i := range width * height {
		want, got := original.NRGBAAt(i%width, i/width), current.NRGBAAt(i%width, i/width)
		require.True(t, got == want || (image.Pt(i%width, i/width).In(holes) &&
			math.Abs(float64(got.A)-float64(want.A)) <= 5), "%v at %d, %d, for %v", got, i%width, i/width, want)
	}
}

// disc returns how much of a pixel a disc covers, in a picture that is enlarged by a factor.
func disc(x, y int, factor float64) float64 {
	return min(max(10.3*factor-math.Hypot(float64(x)+0.5-24*factor, float64(y)+0.5-16*factor)+0.5, 0), 1)
}

// softRim removes a dark disc from the sky. Nothing of it may be left, so the result is that of a sky with no disc.
func (do Client) softRim(t *testing.T) {
	mask := saved(drawn(width, height, func(x, y int) color.NRGBA { return grey(uint8(255 * disc(x, y, 1))) }))
	withDisc := drawn(width, height, func(x, y int) color.NRGBA { return grey(220 - uint8(200*disc(x, y, 1))) })
	assert.Equal(t, do.must(t, inpainting(saved(flat(width, height, 220)), mask)),
		do.must(t, inpainting(saved(withDisc), mask)))
}

func (do Client) translucency(t *testing.T) {
	want := raster.NRGBA(decoded(t, Fixture(t, "faded.png").Data))
	assert.Equal(t, belowCorner(want), belowCorner(do.must(t, inpaintingCorner(Fixture(t, "faded.png")))))
	lossy := do.must(t, inpaintingCorner(Fixture(t, "faded.webp")))
	for x := range width {
		require.Equal(t, want.NRGBAAt(x, 24).A, lossy.NRGBAAt(x, 24).A)
	}
	assert.LessOrEqual(t, difference(want.NRGBAAt(40, 24), lossy.NRGBAAt(40, 24)), 3.0)
}

func (do Client) erasedPart(t *testing.T) {
	erased := image.Rect(10, 8, 20, 16)
	picture := saved(maskOf(erased, color.NRGBA{}, color.NRGBA{200, 40, 90, 255}))
	assert.True(t, do.must(t, inpainting(picture, saved(maskOf(erased.Inset(-1), grey(255), grey(0))))).Opaque())

	// The other way about, a speck goes from a transparent ground.
	speck := saved(maskOf(erased, grey(0), color.NRGBA{}))
	assert.Zero(t, do.must(t, inpainting(speck, saved(maskOf(erased.Inset(-1), grey(255), grey(0))))).NRGBAAt(15, 12).A)
}

// cutOut compares an enlarged outline with Lanczos's, and both with the disc as it is drawn at that size.
func (do Client) cutOut(t *testing.T) {
	const factor = 4
	small := drawn(width, height, func(x, y int) color.NRGBA {
		return color.NRGBA{200, 40, 90, uint8(255*disc(x, y, 1) + 0.5)}
	})
	got := do.must(t, Job{
		Model: edited(ox.TiledFolder(), "3, 32, 32", "3, 256, 256"), Task: "upscale", Picture: saved(small),
		Options: Options{"steps": 2},
	})
	sinc := func(x float64) float64 { return math.Sin(math.Pi*x+1e-12) / (math.Pi*x + 1e-12) }
	lanczos := image.NewNRGBA(got.Rect)
	(&draw.Kernel{Support: 3, At: func(x float64) float64 {
		return sinc(x) * sinc(x/3)
	}}).Scale(lanczos, got.Rect, small, small.Rect, draw.Src, nil)
	measure := func(picture *image.NRGBA) (soft, wrong float64) {
		for i := range len(picture.Pix) / 4 {
			alpha := float64(picture.Pix[4*i+3]) / 255
			soft += alpha * (1 - alpha)
			wrong += math.Abs(alpha - disc(i%(factor*width), i/(factor*width), factor))
		}
		return soft, wrong
	}
	soft, wrong := measure(got)
	theirSoft, theirWrong := measure(lanczos)
	assert.Less(t, soft, theirSoft)
	assert.Less(t, wrong, theirWrong)
}
