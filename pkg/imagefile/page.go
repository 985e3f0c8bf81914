package imagefile

import (
	"image"
	"image/color"
	"slices"

	"github.com/fmps/fmps/internal/format/icc"
	"github.com/fmps/fmps/internal/raster"
)

// A Page is a picture in a file, before it is decoded.
type Page struct {
	Format Format
	// Size is as stored, before any turn that sets the picture upright.
	Size image.Point
	// Deep is set for more than 8 bits a channel.
	Deep bool
	// CMYK is set for inks. They are decoded to sRGB, by the file's profile if it has one.
	CMYK bool

	stored Metadata  // as the file has it, with the location and the rest
	tags   directory // the first of its EXIF, or a TIFF page's own
	pixels func() (image.Image, error)
}

// Turned reports whether EXIF says that the pixels must be turned or mirrored to be upright.
func (p Page) Turned() bool { return p.tags.orientation() != 1 }

// Upright turns pixels that another decoder gave as they are stored.
func (p Page) Upright(stored image.Image) image.Image { return p.tags.orientation().upright(stored) }

// Metadata returns what [Page.Decode] would.
func (p Page) Metadata() Metadata {
	m := p.stored
	if icc.SpaceOf(m.Profile) != m.space() { // Viewers ignore a profile for other channels.
		m.Profile = nil
	}
	m.Profile, m.EXIF, m.XMP, m.IPTC = slices.Clone(m.Profile), keptEXIF(p.tags).encode(), keptXMP(m.XMP), keptIPTC(m.IPTC)
	if m.DPI[0] == 0 || m.DPI[1] == 0 {
		m.DPI = p.tags.dpi()
	}
	if p.tags.orientation().swapsAxes() {
		m.DPI[0], m.DPI[1] = m.DPI[1], m.DPI[0]
	}
	return m
}

// Decode returns the picture upright, as an [*image.Gray], [*image.Gray16], [*image.NRGBA] or [*image.NRGBA64].
func (p Page) Decode() (Picture, error) {
	if p.pixels == nil {
		return Picture{}, ErrFormat
	}
	pixels, err := p.pixels()
	if err != nil {
		return Picture{}, err
	}
	metadata := p.Metadata()
	switch stored := pixels.(type) {
	case *image.YCbCr:
		pixels = fullRange.toRGB(stored)
	case *image.CMYK:
		pixels = fromInks(stored, p.stored.Profile)
	case *image.Paletted:
		metadata.Grey = metadata.Grey || (metadata.Profile == nil && isGreyPalette(stored.Palette))
	}
	return Picture{p.Upright(pixels), metadata}, nil
}

func isGreyPalette(palette color.Palette) bool {
	return !slices.ContainsFunc(palette, func(c color.Color) bool { return !raster.IsNeutral(raster.Straight(c)) })
}

func fromInks(inks *image.CMYK, profile []byte) image.Image {
	transform := icc.ToSRGB(profile)
	if icc.SpaceOf(profile) != icc.CMYK || transform == nil {
		return inks
	}
	return raster.Layout{}.Draw(inks.Rect.Size(), func(x, y int) color.NRGBA64 {
		p := inks.CMYKAt(x, y)
		cmyk := icc.Color{float32(p.C) / 255, float32(p.M) / 255, float32(p.Y) / 255, float32(p.K) / 255}
		return colorOf(transform(cmyk), 0xffff)
	})
}
