package scenario

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"image"
	"image/color"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

// These scenarios check that a result is the user's own file, improved.

// chunksOf returns the data of a PNG's chunks, by their type.
func chunksOf(file []byte) map[string][]byte {
	chunks := map[string][]byte{}
	for rest := file[8:]; len(rest) > 0; {
		end := 8 + binary.BigEndian.Uint32(rest)
		chunks[string(rest[4:8])], rest = append(chunks[string(rest[4:8])], rest[8:end]...), rest[end+4:]
	}
	return chunks
}

func withChunk(file File, kind string, data []byte) File {
	const headerEnd = 33
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	return File{file.Name, slices.Concat(file.Data[:headerEnd], chunk, file.Data[headerEnd:])}
}

func withProfile(file File, profile []byte) File {
	chunk := bytes.NewBufferString("name\x00\x00")
	compressor := zlib.NewWriter(chunk)
	_, _ = compressor.Write(profile) // A buffer takes anything.
	_ = compressor.Close()
	return withChunk(file, "iCCP", chunk.Bytes())
}

// inflatingToAGigabyte returns the data of an iCCP chunk.
func inflatingToAGigabyte() []byte {
	var megabyte bytes.Buffer
	compressor, _ := flate.NewWriter(&megabyte, flate.BestCompression) // The level is valid.
	_, _ = compressor.Write(make([]byte, 1<<20))
	_ = compressor.Flush()
	return append([]byte("name\x00\x00\x78\x9c"), bytes.Repeat(megabyte.Bytes(), 1<<10)...)
}

func profileIn(t *testing.T, file []byte) []byte {
	t.Helper()
	_, compressed, _ := bytes.Cut(chunksOf(file)["iCCP"], []byte{0, 0})
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	require.NoError(t, err)
	profile, err := io.ReadAll(reader)
	require.NoError(t, err)
	return profile
}

// wideGamuts mends a picture twice, as a second edit does. Its colours lie outside sRGB.
func (do Client) wideGamuts(t *testing.T) {
	profile := Fixture(t, "display-p3.icc").Data
	original := drawn(width, height, func(x, y int) color.NRGBA { return color.NRGBA{255, uint8(x / 2), uint8(y), 255} })
	file := withProfile(saved(original), profile)
	for range 2 {
		file.Data = do.result(t, inpaintingCorner(file)).Saved
		assert.Equal(t, belowCorner(original), belowCorner(raster.NRGBA(decoded(t, file.Data))))
		assert.Equal(t, profile, profileIn(t, file.Data))
	}
	ownNumbers := raster.NRGBA(decoded(t, Fixture(t, "p3.png").Data)).NRGBAAt
	for name, tolerance := range map[string]float64{"p3.jpg": 2, "p3.webp": 0, "phone.avif": 2} {
		result := do.result(t, inpaintingCorner(Fixture(t, name))).Saved
		requireRepainted(t, ownNumbers, raster.NRGBA(decoded(t, result)), tolerance)
		assert.Equal(t, profile, profileIn(t, result), name)
	}
}

func (do Client) otherColorSpaces(t *testing.T) {
	do.eachFile(t, "stray-grey.jpg", quarters, 2)
	assert.NotContains(t, chunksOf(do.result(t, inpaintingCorner(Fixture(t, "stray-grey.jpg"))).Saved), "iCCP")

	linear := Fixture(t, "linear.png")
	do.eachFile(t, linear.Name, quarters, 2)
	assert.Equal(t, chunksOf(linear.Data)["gAMA"], chunksOf(do.result(t, inpaintingCorner(linear)).Saved)["gAMA"])

	do.eachFile(t, "press.jpg", raster.NRGBA(decoded(t, Fixture(t, "press.png").Data)).NRGBAAt, 3)
}

// hostileProfiles claim tables that they do not hold.
func (do Client) hostileProfiles(t *testing.T) {
	header := Fixture(t, "display-p3.icc").Data[:128]
	for name, tag := range map[string]struct{ signature, data string }{
		"255 points an axis": {
			"A2B0", "mft2\x00\x00\x00\x00\x03\x03\xff\x00" + strings.Repeat("\x00", 36) + "\x00\x02\x00\x02",
		},
		"2^32 points": {"rTRC", "curv\x00\x00\x00\x00\xff\xff\xff\xff"},
	} {
		profile := slices.Concat(header, []byte("\x00\x00\x00\x01"+tag.signature+"\x00\x00\x00\x90\x00\x00\x00\x40"+tag.data),
			make([]byte, 64))
		t.Run(name, func(t *testing.T) {
			requireRepainted(t, quarters,
				do.must(t, inpaintingCorner(withProfile(saved(drawn(width, height, quarters)), profile))), 0)
		})
	}
}

func (do Client) sixteenBits(t *testing.T) {
	deep := func(layout raster.Layout, at raster.Reader) image.Image {
		return layout.Draw(image.Pt(width, height), at)
	}
	inColor := deep(raster.Layout{Deep: true}, func(x, y int) color.NRGBA64 {
		return color.NRGBA64{uint16(1001 * x), uint16(2003 * y), 40_001, uint16(65_535 - 7*x)}
	})
	got := decoded(t, do.result(t, inpaintingCorner(saved(inColor))).Saved)
	require.IsType(t, inColor, got)
	below := image.Rect(0, corner.Max.Y, width, height)
	assert.Equal(t, inColor.(*image.NRGBA64).SubImage(below), got.(*image.NRGBA64).SubImage(below))

	// Twelve bits in sixteen give what they would at full scale.
	denoised := func(shift int) *image.Gray16 {
		scan := deep(raster.Layout{Deep: true, Grey: true}, func(x, y int) color.NRGBA64 {
			return color.NRGBA64{G: uint16(1000+50*x+y) << shift}
		})
		job := Job{
			Model: ox.TiledFolder(), Task: "denoise", Picture: saved(scan),
			Options: Options{"method": "flower", "steps": 3, "noise": 0.002 * float64(int(1)<<shift)},
		}
		result := decoded(t, do.result(t, job).Saved)
		require.IsType(t, scan, result)
		return result.(*image.Gray16)
	}
	dark, full, levels := denoised(0), denoised(4), map[uint16]bool{}
	for i := range width * height {
		level := dark.Gray16At(i%width, i/width).Y
		require.InDelta(t, float64(full.Gray16At(i%width, i/width).Y)/16, level, 1)
		levels[level] = true
	}
	assert.Greater(t, len(levels), 800)
}

func (do Client) greys(t *testing.T) {
	denoised := func(picture File, task string) []byte {
		return do.result(t, Job{
			Model: ox.TiledFolder(), Task: task, Picture: picture, Options: Options{"noise": 0.2, "steps": 3},
		}).Saved
	}
	for _, name := range []string{"grey.png", "grey.jpg"} {
		assert.IsType(t, &image.Gray{}, decoded(t, denoised(Fixture(t, name), "denoise")), name)
	}
	tinted := func(file []byte) bool {
		return slices.ContainsFunc(slices.Collect(raster.Pixels(decoded(t, file))), func(p color.NRGBA64) bool {
			return !raster.IsNeutral(p)
		})
	}
	random := rand.New(rand.NewPCG(1, 0))
	inThreeChannels := saved(drawn(width, height, func(int, int) color.NRGBA {
		return grey(uint8(100 + random.IntN(50)))
	}))
	assert.False(t, tinted(denoised(inThreeChannels, "denoise")))
	assert.True(t, tinted(denoised(Fixture(t, "grey.png"), "colorize")))
}

func (do Client) metadata(t *testing.T) {
	for _, name := range []string{"tagged.jpg", "tagged.png", "tagged.webp", "phone.avif"} {
		result := do.result(t, inpaintingCorner(Fixture(t, name))).Saved
		chunks := chunksOf(result)
		assert.Equal(t, "\x00\x00\x2e\x23\x00\x00\x2e\x23\x01", string(chunks["pHYs"]), "%s has 11,811 dots a metre", name)
		for _, kept := range []string{"The author", "All rights kept", "2020:02:02 20:20:20"} {
			assert.Contains(t, string(chunks["eXIf"]), kept, name)
		}
		assert.Contains(t, string(chunks["iTXt"]), "<rdf:li>Salt &amp; stone</rdf:li>", name)
		assert.NotContains(t, string(result), "SECRET", name)
		assert.NotContains(t, string(result), hex.EncodeToString([]byte("SECRET")), name)
	}
	plain := chunksOf(do.result(t, inpaintingCorner(Fixture(t, "plain.png"))).Saved)
	assert.ElementsMatch(t, []string{"IHDR", "IDAT", "IEND"}, slices.Collect(maps.Keys(plain)))
}
