package imagefile_test

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/imagefile"
)

// Package scenario tests the formats that browsers read too.
const fixtures = "../../internal/testkit/scenario/testdata/"

func read(t *testing.T, name string) imagefile.Picture {
	t.Helper()
	picture, err := imagefile.Read(fixtures + name)
	require.NoError(t, err)
	return picture
}

func shown(picture imagefile.Picture) []uint8 { return raster.NRGBA(picture.SRGB()).Pix }

func TestScansShowThePictureUpright(t *testing.T) {
	want := shown(read(t, "plain.png"))
	for name, tolerance := range map[string]float64{
		"scan-turned.tif": 0, "scan-cmyk.tif": 0, "scan-thumbnail.tif": 0, "scan-tagged.tif": 0,
		"scan-p3.tif": 3, "scan-phone.heic": 6, "scan-10.heic": 4,
	} {
		assert.InDeltaSlice(t, want, shown(read(t, name)), tolerance, name)
	}
	assert.InDeltaSlice(t, shown(read(t, "faded.png")), shown(read(t, "scan-faded.heic")), 3)
	for _, compression := range []string{"packbits", "group3", "group4"} {
		got := shown(read(t, "scan-"+compression+".tif"))
		assert.Equal(t, []uint8{0, 255}, []uint8{got[0], got[len(got)-4]}, "%s goes from black to white", compression)
	}
}

func TestDeepFilesKeepTheirBits(t *testing.T) {
	assert.Equal(t, color.NRGBA64{13 * 147, 13 * 148, 13 * 149, 0xffff}, read(t, "scan-16.tif").Image.At(1, 1))
	assert.IsType(t, &image.NRGBA64{}, read(t, "scan-10.heic").Image)
}

func TestSoundFilesThatCannotBeReadAreUnsupported(t *testing.T) {
	for name, want := range map[string]string{
		"scan-planar.tif": "separate planes", "scan-big.tif": "BigTIFF", "scan-animated.webp": "an animated WebP",
	} {
		_, err := imagefile.Read(fixtures + name)
		require.ErrorIs(t, err, imagefile.ErrUnsupported)
		assert.Regexp(t, name+" is unsupported .*"+want, err)
	}
}

func eachFixture(tb testing.TB, use func(name string, data []byte)) {
	tb.Helper()
	names, err := filepath.Glob(fixtures + "*")
	require.NoError(tb, err)
	require.NotEmpty(tb, names)
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(tb, err)
		use(filepath.Base(name), data)
	}
}

func decodeAll(data []byte) error {
	pages, err := imagefile.Parse(data)
	for i := 0; i < len(pages) && err == nil; i++ {
		_, err = pages[i].Decode()
	}
	return err
}

func TestAFileThatIsCutShortIsRefused(t *testing.T) {
	eachFixture(t, func(name string, data []byte) {
		if name != "animated.gif" { // Its first frame is whole.
			assert.Error(t, decodeAll(data[:len(data)*3/5]), name)
		}
	})
}
