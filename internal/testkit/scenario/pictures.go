package scenario

import (
	"embed"
	"image"
	"image/color"
	"image/draw"
	"io/fs"
	"math"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

// files are written by tools/fixtures/pictures.py.
//
//go:embed testdata
var files embed.FS

const width, height = 48, 32

var corner = image.Rect(0, 0, 8, 8)

// quarters is the picture that the files hold.
func quarters(x, y int) color.NRGBA {
	return [2][2]color.NRGBA{
		{{200, 40, 90, 255}, {40, 160, 60, 255}}, {{50, 80, 200, 255}, {240, 220, 120, 255}},
	}[2*y/height][2*x/width]
}

func maskOf(hole image.Rectangle, inside, outside color.NRGBA) *image.NRGBA {
	return drawn(width, height, func(x, y int) color.NRGBA {
		if image.Pt(x, y).In(hole) {
			return inside
		}
		return outside
	})
}

func inpainting(picture, mask File) Job {
	return Job{ox.TiledFolder(), "inpaint", picture, mask, Options{"noise": 0, "steps": 3}}
}

func inpaintingCorner(picture File) Job {
	return inpainting(picture, saved(maskOf(corner, grey(255), grey(0))))
}

// Fixture returns one of the files.
func Fixture(t *testing.T, name string) File {
	t.Helper()
	data, err := files.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return File{name, data}
}

func difference(a, b color.NRGBA) (most float64) {
	for i, level := range []uint8{a.R, a.G, a.B, a.A} {
		most = max(most, math.Abs(float64(level)-float64([]uint8{b.R, b.G, b.B, b.A}[i])))
	}
	return most
}

// requireRepainted checks that the corner is new and the rest as it was. Lossy files blur where quarters meet.
func requireRepainted(t *testing.T, want func(x, y int) color.NRGBA, got *image.NRGBA, tolerance float64) {
	t.Helper()
	require.Equal(t, image.Rect(0, 0, width, height), got.Rect)
	changed := 0.0
	for i := range width * height {
		switch x, y := i%width, i/width; {
		case image.Pt(x, y).In(corner):
			changed += difference(want(x, y), got.NRGBAAt(x, y)) / float64(corner.Dx()*corner.Dy())
		case tolerance == 0 || (math.Abs(float64(x-width/2)) > 3 && math.Abs(float64(y-height/2)) > 3):
			require.LessOrEqual(t, difference(want(x, y), got.NRGBAAt(x, y)), tolerance, "%v at %d, %d, for %v", got.At(x, y), x,
				y, want(x, y))
		}
	}
	require.Greater(t, changed, 20.0)
}

func (do Client) eachFile(t *testing.T, pattern string, want func(x, y int) color.NRGBA, tolerance float64) {
	names, err := fs.Glob(files, "testdata/"+pattern)
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(path.Base(name), func(t *testing.T) {
			requireRepainted(t, want, do.must(t, inpaintingCorner(Fixture(t, path.Base(name)))), tolerance)
		})
	}
}

func (do Client) formats(t *testing.T) {
	for pattern, tolerance := range map[string]float64{
		"plain.*": 0, "palette.*": 0, "windows.*": 0, "lossless.*": 0, "animated.*": 0, "run-length.*": 0,
		"upper.*": 2, "progressive.*": 2, "cmyk.*": 2, "lossy.*": 3, "p3*": 4, "phone.*": 4,
	} {
		do.eachFile(t, pattern, quarters, tolerance)
	}
	do.eachFile(t, "grey*", func(x, y int) color.NRGBA {
		return grey(color.GrayModel.Convert(quarters(x, y)).(color.Gray).Y)
	}, 1)

	plain := drawn(width, height, quarters)
	deep, mask := image.NewRGBA64(image.Rect(0, 0, width, height)), saved(maskOf(corner, grey(255), grey(0)))
	draw.Draw(deep, deep.Rect, plain, image.Point{}, draw.Src)
	want := do.must(t, inpainting(saved(plain), mask))
	assert.InDeltaSlice(t, want.Pix, do.must(t, inpainting(saved(deep), mask)).Pix, 1, "16 bits, which are rounded twice")
	draw.Draw(plain, corner, image.White, image.Point{}, draw.Src)
	assert.Equal(t, want, do.must(t, inpainting(saved(plain), mask)), "other pixels under the hole")
}

func (do Client) orientations(t *testing.T) { do.eachFile(t, "turned-*", quarters, 2) }

// halvedChroma compares with what libjpeg and libwebp decode.
func (do Client) halvedChroma(t *testing.T) {
	for _, name := range []string{"waves-420.jpg", "waves-422.jpg", "waves-lossy.webp"} {
		want := raster.NRGBA(decoded(t, Fixture(t, "decoded-"+name+".png").Data))
		assert.InDeltaSlice(t, belowCorner(want), belowCorner(do.must(t, inpaintingCorner(Fixture(t, name)))), 3, name)
	}
}

func belowCorner(picture *image.NRGBA) []uint8 { return picture.Pix[corner.Max.Y*picture.Stride:] }

// sizes denoises a flat picture with a network that darkens the edge of whatever it is given.
func (do Client) sizes(t *testing.T) {
	pool := ox.Attributes{"kernel_shape": []int{3, 3}, "pads": []int{1, 1, 1, 1}, "count_include_pad": 1}
	for _, size := range []image.Point{{1, 1}, {63, 65}, {127, 127}, {2048, 1362}, {20_000, 5}} {
		model := edited(withNetwork(ox.Node("y = AveragePool x", pool)), "3, 32, 32", "3, 128, 128")
		job := Job{
			Model: model, Task: "denoise", Picture: saved(flat(size.X, size.Y, 250)),
			Options: Options{"noise": 0.2, "method": "euler", "start": 0, "steps": 1},
		}
		got := do.must(t, job)
		require.Equal(t, size, got.Rect.Size())
		const level, time = 250/127.5 - 1, 0.4 / 1.4
		for inside, i := got.Rect.Inset(1), 0; i < inside.Dx()*inside.Dy(); i++ {
			x, y := 1+i%inside.Dx(), 1+i/inside.Dx()
			if math.Abs(float64(got.NRGBAAt(x, y).G)-127.5*(1+level*(1-time)*(1-time))) > 1 {
				require.Failf(t, "a seam", "%v at %d, %d of %v", got.At(x, y), x, y, size)
			}
		}
		job.Model = ox.Folder(-1)
		assert.Equal(t, size, do.must(t, job).Rect.Size(), "with a model of one size")
	}
}
