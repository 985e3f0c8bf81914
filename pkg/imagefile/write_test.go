package imagefile_test

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/tiff"
	"pgregory.net/rapid"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/imagefile"
)

var writable = []imagefile.Format{imagefile.PNG, imagefile.JPEG, imagefile.TIFF}

func encoded(t require.TestingT, picture imagefile.Picture, format imagefile.Format) []byte {
	var file bytes.Buffer
	require.NoError(t, imagefile.Encode(&file, picture, format))
	return file.Bytes()
}

func readBack(t require.TestingT, file []byte) imagefile.Picture {
	pages, err := imagefile.Parse(file)
	require.NoError(t, err)
	picture, err := pages[0].Decode()
	require.NoError(t, err)
	return picture
}

func TestPNGAndTIFFHoldEveryLayoutExactly(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		layout := raster.Layout{Deep: rapid.Bool().Draw(t, "deep"), Grey: rapid.Bool().Draw(t, "grey")}
		size := image.Pt(rapid.IntRange(1, 5).Draw(t, "width"), rapid.IntRange(1, 5).Draw(t, "height"))
		neutral, opaque := rapid.Bool().Draw(t, "neutral"), rapid.Bool().Draw(t, "opaque")
		want := layout.Draw(size, func(int, int) color.NRGBA64 {
			levels := rapid.SliceOfN(rapid.Uint16(), 4, 4).Draw(t, "pixel")
			if neutral {
				levels[0], levels[2] = levels[1], levels[1]
			}
			if opaque {
				levels[3] = 0xffff
			}
			return color.NRGBA64{levels[0], levels[1], levels[2], levels[3]}
		})
		for format, decode := range map[imagefile.Format]func(io.Reader) (image.Image, error){
			imagefile.PNG: png.Decode, imagefile.TIFF: tiff.Decode,
		} {
			got, err := decode(bytes.NewReader(encoded(t,
				imagefile.Picture{Image: want, Metadata: imagefile.Metadata{Grey: neutral}}, format)))
			require.NoError(t, err)
			inLayout, _ := layout.Copy(got, got.Bounds())
			require.Equal(t, want, inLayout, format)
			require.Equal(t, layout.Deep, raster.LayoutOf(got).Deep)
			require.True(t, raster.LayoutOf(got).Grey || !layout.Grey)
		}
	})
}

func TestAThinRedLineStaysRedInAJPEG(t *testing.T) {
	line := raster.Layout{}.Draw(image.Pt(16, 16), func(x, _ int) color.NRGBA64 {
		if x == 7 {
			return color.NRGBA64{R: 0xffff, A: 0xffff}
		}
		return color.NRGBA64{A: 0xffff}
	})
	got, err := jpeg.Decode(bytes.NewReader(encoded(t, imagefile.Picture{Image: line}, imagefile.JPEG)))
	require.NoError(t, err)
	assert.InDeltaSlice(t, raster.NRGBA(line).Pix, raster.NRGBA(got).Pix, 12)
}

func TestEveryFormatLooksAsTheInputDoes(t *testing.T) {
	grey := read(t, "linear.png")
	grey.Image, grey.Metadata.Grey = read(t, "grey.png").Image, true
	colored := imagefile.Picture{Image: read(t, "plain.png").Image, Metadata: grey.Metadata}
	for i, picture := range []imagefile.Picture{
		read(t, "p3.png"), read(t, "linear.png"), read(t, "scan-10.heic"), grey, colored,
	} {
		require.NotEqual(t, raster.NRGBA(picture.Image).Pix, shown(picture))
		for _, format := range writable {
			assert.InDeltaSlice(t, shown(picture), shown(readBack(t, encoded(t, picture, format))), 8, "%d as %s", i, format)
		}
	}
}

func TestMetadataGoesFromAnyFormatToAnyOther(t *testing.T) {
	for _, name := range []string{"tagged.jpg", "tagged.png", "tagged.webp", "scan-tagged.tif", "scan-phone.heic"} {
		picture := read(t, name)
		require.Equal(t, [2]float64{300, 300}, picture.Metadata.DPI, name)
		for _, want := range []string{"The author", "2020:02:02"} {
			require.Contains(t, string(picture.Metadata.EXIF), want, name)
		}
		require.Contains(t, string(picture.Metadata.XMP), `xap:Rating="4"`, name)
		for _, format := range writable {
			file := encoded(t, picture, format)
			assert.NotContains(t, string(file), "SECRET", "%s as %s", name, format)
			got := readBack(t, file).Metadata
			if format == imagefile.TIFF {
				got.Text = picture.Metadata.Text // It has no place for a comment.
			}
			assert.Equal(t, picture.Metadata, got, "%s as %s", name, format)
		}
	}
	assert.Equal(t, "\x1c\x02\x50\x00\x0aThe byline", string(read(t, "tagged.jpg").Metadata.IPTC))
}

func TestEncodeRefusesWhatItCannotWrite(t *testing.T) {
	require.ErrorContains(t, imagefile.Encode(io.Discard, imagefile.Picture{}, imagefile.PNG), "missing or empty")
	require.ErrorContains(t, imagefile.Encode(io.Discard, read(t, "plain.png"), imagefile.GIF), "only PNG, JPEG and TIFF")
}

func TestAStacksLayoutIsNotKeptAsADescription(t *testing.T) {
	const prose = "A stack from ImageJ"
	for _, text := range []string{
		prose, "ImageJ=1.54f\nimages=3\n", `{"shape": [3, 8, 8]}`,
		`<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"/>`,
	} {
		stack := imagefile.Picture{Image: image.NewGray(image.Rect(0, 0, 8, 8))}
		stack.Metadata.Text = map[string]string{"Description": text}
		file := encoded(t, stack, imagefile.TIFF)
		require.Contains(t, string(file), text)
		assert.Equal(t, text == prose, bytes.Contains(encoded(t, readBack(t, file), imagefile.TIFF), []byte(text)), text)
	}
}
