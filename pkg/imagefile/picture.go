package imagefile

import (
	"encoding/binary"
	"image"
	"image/color"
	"math"

	"github.com/fmps/fmps/internal/format/icc"
	"github.com/fmps/fmps/internal/raster"
)

// A Picture is a file's pixels, and what the file says of them.
type Picture struct {
	Image    image.Image
	Metadata Metadata
}

// Metadata is what a file keeps through an edit. Reading leaves out the location, and every thumbnail or preview,
// which would show what the edit removed. The zero value describes sRGB.
type Metadata struct {
	// Grey is set for a file of one channel. It is written so again, unless it has been given colours.
	Grey bool
	// Profile is the ICC profile.
	Profile []byte
	// PNGColor has the data of PNG's other chunks on colour: cICP, sRGB, gAMA and cHRM.
	PNGColor map[string][]byte
	// DPI is the resolution across and down, or zero.
	DPI [2]float64
	// EXIF starts with a TIFF header, XMP is a packet, and IPTC is a list of IIM data sets.
	EXIF, XMP, IPTC []byte
	// Text has the entries with PNG's standard keywords, such as Author. A JPEG's comment is Comment.
	Text map[string]string
}

// SRGB returns the pixels as a viewer shows them. That is Image itself, unless the metadata gives it other colours.
func (p Picture) SRGB() image.Image { return p.Metadata.Converter()(p.Image) }

// Converter returns [Picture.SRGB] as a function, for many images that have this metadata.
func (m Metadata) Converter() func(image.Image) image.Image {
	transform := icc.ToSRGB(m.profile())
	return func(picture image.Image) image.Image {
		if transform == nil {
			return picture
		}
		at, layout := raster.ReaderOf(picture), raster.LayoutOf(picture)
		return layout.Draw(picture.Bounds().Size(), func(x, y int) color.NRGBA64 {
			const white = math.MaxUint16
			p := at(x, y)
			return colorOf(transform(icc.Color{float32(p.R) / white, float32(p.G) / white, float32(p.B) / white}), p.A)
		})
	}
}

func colorOf(c icc.Color, alpha uint16) color.NRGBA64 {
	return color.NRGBA64{raster.Level(float64(c[0])), raster.Level(float64(c[1])), raster.Level(float64(c[2])), alpha}
}

func (m Metadata) space() icc.Space {
	if m.Grey {
		return icc.Grey
	}
	return icc.RGB
}

// profile describes the colours in one profile, by PNG's order of precedence. It is nil for sRGB.
func (m Metadata) profile() []byte {
	primaries, transfer := icc.SRGBPrimaries, icc.Transfer(icc.SRGBTransfer)
	cicp, gamma, chromaticities := m.PNGColor["cICP"], m.PNGColor["gAMA"], m.PNGColor["cHRM"]
	switch {
	case len(cicp) == 4:
		primaries, transfer = icc.FromCICP(int(cicp[0]), int(cicp[1]))
	case m.Profile != nil:
		return m.Profile
	case m.PNGColor["sRGB"] != nil || len(m.PNGColor) == 0:
		return nil
	default:
		number := func(data []byte) float64 { return float64(binary.BigEndian.Uint32(data)) / 100_000 }
		// Writers give a gamma of 1/2.2 to mean sRGB.
		if len(gamma) == 4 && number(gamma) > 0 && math.Abs(number(gamma)-1/2.2) > 0.01 {
			transfer = icc.Gamma(1 / number(gamma))
		}
		if len(chromaticities) == 32 && number(chromaticities[4:]) > 0 {
			for i := range 8 {
				primaries[i/2][i%2] = float32(number(chromaticities[4*i:]))
			}
		}
	}
	if profile := icc.New(m.space(), primaries, transfer); icc.ToSRGB(profile) != nil {
		return profile
	}
	return nil
}
