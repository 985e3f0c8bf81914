package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"github.com/fmps/fmps/internal/disk/whole"
	"github.com/fmps/fmps/internal/format/icc"
	"github.com/fmps/fmps/internal/raster"
)

// FormatFor returns the format that a name's extension asks for, or "" if that is none of PNG, JPEG and TIFF.
func FormatFor(name string) Format {
	formats := map[string]Format{".png": PNG, ".jpg": JPEG, ".jpeg": JPEG, ".tif": TIFF, ".tiff": TIFF}
	return formats[strings.ToLower(filepath.Ext(name))]
}

// Write writes a file whole or not at all, in the format of its name.
func Write(name string, picture Picture) error {
	var file bytes.Buffer
	if err := Encode(&file, picture, FormatFor(name)); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return whole.Replace(name, file.Bytes())
}

var encoders = map[Format]func(samples, Metadata) ([]byte, error){PNG: encodePNG, JPEG: encodeJPEG, TIFF: encodeTIFF}

// Encode writes a picture with its metadata. PNG and TIFF hold its numbers exactly. JPEG has 8 bits, at quality 95
// with no chroma subsampling, and white behind what is transparent.
func Encode(w io.Writer, picture Picture, format Format) error {
	encode := encoders[format]
	if encode == nil {
		return errors.New("only PNG, JPEG and TIFF can be written")
	}
	if err := checkImage(picture.Image); err != nil {
		return err
	}
	m, s := picture.Metadata, samplesOf(picture.Image)
	declared := m.Grey || (raster.LayoutOf(s.Image).Grey && m.Profile == nil)
	s.grey = declared && isNeutral(s.Image) && (format != TIFF || !s.alpha) // Few programs read a grey TIFF with alpha.
	if m.Grey && !s.grey {                                                  // A grey profile does not fit three channels.
		s.Image, m.Profile, m.PNGColor = picture.SRGB(), nil, nil
	}
	m.Grey = s.grey
	if icc.SpaceOf(m.Profile) != m.space() || len(m.Profile) > MaxProfileSize {
		m.Profile = nil
	}
	file, err := encode(s, m)
	if err != nil {
		return err
	}
	_, err = w.Write(file)
	return err
}

func checkImage(picture image.Image) error {
	if picture == nil || picture.Bounds().Empty() {
		return errors.New("the picture is missing or empty")
	}
	if err := raster.CheckSize(picture.Bounds().Size()); err != nil {
		return fmt.Errorf("the picture is %w", err)
	}
	return nil
}

func isNeutral(picture image.Image) bool {
	for p := range raster.Pixels(picture) {
		if !raster.IsNeutral(p) {
			return false
		}
	}
	return true
}

// samples are an image's numbers as a file stores them, with the channels interleaved.
type samples struct {
	image.Image
	grey, alpha, deep bool
}

func samplesOf(picture image.Image) samples {
	return samples{Image: picture, alpha: !raster.IsOpaque(picture), deep: raster.LayoutOf(picture).Deep}
}

// channels lists those that are stored, of red, green, blue and alpha.
func (s samples) channels() []int {
	channels := []int{0, 1, 2}
	if s.grey {
		channels = []int{1}
	}
	if s.alpha {
		channels = append(channels, 3)
	}
	return channels
}

func (s samples) bytesPerSample() int {
	if s.deep {
		return 2
	}
	return 1
}

// appendRow writes 16 bits in a byte order.
func (s samples) appendRow(row []byte, y int, order byteOrder) []byte {
	at, channels := raster.ReaderOf(s.Image), s.channels()
	for x := range s.Bounds().Dx() {
		p := at(x, y)
		levels := [4]uint16{p.R, p.G, p.B, p.A}
		for _, c := range channels {
			if s.deep {
				row = order.AppendUint16(row, levels[c])
			} else {
				row = append(row, byte(levels[c]>>8))
			}
		}
	}
	return row
}
