package raster_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/pictures"
)

func holeOf(t *testing.T, mask, picture image.Image) raster.Hole {
	t.Helper()
	hole, err := raster.HoleOf(mask, picture)
	require.NoError(t, err)
	return hole
}

func TestMasksAsPeopleSaveThemGiveTheSameHole(t *testing.T) {
	clean := pictures.CentreHole(16)
	paint := func(hole, rest color.Color) image.Image {
		mask := image.NewNRGBA64(clean.Rect.Add(image.Pt(5, -3)))
		for i, level := range clean.Pix {
			c := raster.Straight(rest)
			if level > 0 {
				c = raster.Straight(hole)
			}
			mask.SetNRGBA64(5+i%16, -3+i/16, c)
		}
		return mask
	}
	var encoded bytes.Buffer
	require.NoError(t, jpeg.Encode(&encoded, clean, &jpeg.Options{Quality: 30}))
	compressed, err := jpeg.Decode(&encoded)
	require.NoError(t, err)
	for name, mask := range map[string]image.Image{
		"JPEG":                      compressed,
		"soft":                      paint(color.Gray{140}, color.Gray{110}),
		"zeros and ones":            paint(color.Gray{1}, color.Black),
		"16-bit zeros and ones":     paint(color.Gray16{1}, color.Black),
		"red":                       paint(color.NRGBA{255, 0, 0, 255}, color.Black),
		"alpha over black":          paint(color.NRGBA{}, color.Black),
		"strokes on clear white":    paint(color.White, color.NRGBA{255, 255, 255, 0}),
		"alpha over white":          paint(color.NRGBA{255, 255, 255, 0}, color.White),
		"strokes on an empty layer": paint(color.White, color.Transparent),
	} {
		assert.Equal(t, holeOf(t, clean, nil), holeOf(t, mask, nil), name)
	}
}

func TestAStrayTransparentPixelDoesNotBecomeTheHole(t *testing.T) {
	mask := raster.NRGBA(pictures.CentreHole(16))
	mask.Pix[3] = 0
	assert.Equal(t, holeOf(t, pictures.CentreHole(16), nil), holeOf(t, mask, nil))
}

// discs returns a mask of a few, whose rims have a width in pixels.
func discs(seed uint64, rim float64) *image.Gray {
	mask, random := image.NewGray(image.Rect(0, 0, 96, 96)), rand.New(rand.NewPCG(seed, 0))
	for range 3 {
		x, y, radius := 96*random.Float64(), 96*random.Float64(), 3+20*random.Float64()
		for i := range mask.Pix {
			inside := 0.5 + (radius-math.Hypot(float64(i%96)-x, float64(i/96)-y))/rim
			mask.Pix[i] = max(mask.Pix[i], uint8(255*min(max(inside, 0), 1)))
		}
	}
	return mask
}

func TestASoftRimIsPartOfTheHole(t *testing.T) {
	for seed := range uint64(20) {
		mask := discs(seed, []float64{1, 2, 6}[seed%3])
		for i, missing := range holeOf(t, mask, nil) {
			require.Equal(t, mask.Pix[i] > 0, missing, "seed %d, pixel %d", seed, i)
		}
	}
}

func TestAJPEGsRingingIsNotPartOfTheHole(t *testing.T) {
	for seed := range uint64(60) {
		clean, quality := discs(seed, 1e-9), []int{50, 60, 75, 85, 95, 100}[seed%6]
		var encoded bytes.Buffer
		require.NoError(t, jpeg.Encode(&encoded, clean, &jpeg.Options{Quality: quality}))
		compressed, err := jpeg.Decode(&encoded)
		require.NoError(t, err)
		for i, missing := range holeOf(t, compressed, nil) {
			require.Equal(t, clean.Pix[i] > 0, missing, "seed %d, pixel %d of %v", seed, i, compressed.At(i%96, i/96))
		}
	}
}

func TestAPictureWithMostOfItErasedIsStillItsOwnMask(t *testing.T) {
	for name, picture := range map[string]*image.NRGBA{
		"a photograph": pictures.Random(16, 1), "flat art": raster.NRGBA(pictures.CentreHole(16)),
	} {
		for i, kept := range pictures.CentreHole(16).Pix {
			picture.Pix[4*i+3] = kept
		}
		assert.True(t, holeOf(t, picture, picture)[0], name)
	}
	photograph := pictures.Random(16, 1)
	clear(photograph.Pix[4*64:])
	for i := range 64 {
		photograph.Pix[4*i+3] = 255
	}
	assert.False(t, holeOf(t, photograph, nil)[0], "its many colours tell it from strokes")
}

func TestAGroundThatIsNotBlackStaysOutOfTheHole(t *testing.T) {
	want := discs(1, 1e-9)
	on := func(ground func(i int) uint8) *image.Gray {
		mask := image.NewGray(want.Rect)
		for i, level := range want.Pix {
			mask.Pix[i] = max(level, ground(i))
		}
		return mask
	}
	var encoded bytes.Buffer
	require.NoError(t, jpeg.Encode(&encoded, on(func(int) uint8 { return 16 }), &jpeg.Options{Quality: 90}))
	compressed, err := jpeg.Decode(&encoded)
	require.NoError(t, err)
	assert.Equal(t, holeOf(t, want, nil), holeOf(t, compressed, nil))
	assert.Equal(t, holeOf(t, want, nil), holeOf(t, on(func(i int) uint8 { return uint8(20 * min(i, 1)) }), nil))

	twoTone := pictures.Mask(want.Rect, image.Rect(0, 0, 4, 4))
	draw.Draw(twoTone, image.Rect(4, 0, 96, 30), image.NewUniform(color.Gray{20}), image.Point{}, draw.Src)
	assert.False(t, holeOf(t, twoTone, nil)[20], "a plateau is no rim")
}

// logo returns black rectangles on a transparent ground.
func logo(marks ...image.Rectangle) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, 32, 32))
	for _, mark := range marks {
		draw.Draw(picture, mark, image.Black, image.Point{}, draw.Src)
	}
	return picture
}

func TestOnACutOutOnlyWhatIsPaintedOrErasedIsTheHole(t *testing.T) {
	body, speck := image.Rect(2, 2, 20, 20), image.Rect(25, 25, 27, 27)
	picture, inside := logo(body, speck), image.Rect(5, 5, 9, 9)
	for name, c := range map[string]struct {
		mask image.Image
		hole image.Rectangle
	}{
		"a black stroke over a speck": {logo(speck.Inset(-2)), speck.Inset(-2)},
		"a black stroke on black":     {logo(inside), inside},
		"a speck that is erased":      {logo(body), speck},
	} {
		assert.Equal(t, holeOf(t, pictures.Mask(picture.Rect, c.hole), nil), holeOf(t, c.mask, picture), name)
	}
}
