package imagefile_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/pkg/imagefile"
)

// FuzzDecode looks for a file that panics, that takes memory out of proportion to the size it declares, or that is
// read but cannot be written and read again. It reads a HEIF's boxes, but leaves libheif to its own fuzzers.
func FuzzDecode(f *testing.F) {
	eachFixture(f, func(_ string, data []byte) { f.Add(data) })
	f.Fuzz(func(t *testing.T, data []byte) {
		pages, _ := imagefile.Parse(data)
		for i, page := range pages[:min(len(pages), 3)] {
			page.Metadata().Converter()
			pixels := page.Size.X * page.Size.Y
			if page.Format == imagefile.HEIF || pixels > 1e5 { // The second would only be slow.
				continue
			}
			picture, err := page.Decode()
			if err != nil {
				continue
			}
			size := picture.SRGB().Bounds().Size()
			require.Equal(t, pixels, size.X*size.Y)
			again := readBack(t, encoded(t, picture, writable[(len(data)+i)%len(writable)]))
			require.Equal(t, size, again.Image.Bounds().Size())
		}
	})
}
