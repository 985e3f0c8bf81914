package imagefile

import (
	"image"
	"image/color"

	"github.com/fmps/fmps/internal/raster"
)

// An orientation is EXIF's, from 1 to 8.
type orientation int

func (d directory) orientation() orientation {
	if o := d.number(tagOrientation); o >= 1 && o <= 8 {
		return orientation(o)
	}
	return 1
}

func (o orientation) swapsAxes() bool { return o >= 5 }

// upright also brings the pixels into one of the types that [Page.Decode] names.
func (o orientation) upright(stored image.Image) image.Image {
	switch stored := stored.(type) {
	case *image.Gray, *image.Gray16, *image.NRGBA, *image.NRGBA64:
		if o == 1 {
			return stored
		}
	}
	at, from := raster.ReaderOf(stored), stored.Bounds().Size()
	size, mirrorsX, mirrorsY := from, o == 2 || o == 3 || o == 7 || o == 8, o == 3 || o == 4 || o == 6 || o == 7
	if o.swapsAxes() {
		size = image.Pt(from.Y, from.X)
	}
	return raster.LayoutOf(stored).Draw(size, func(x, y int) color.NRGBA64 {
		if o.swapsAxes() {
			x, y = y, x
		}
		if mirrorsX {
			x = from.X - 1 - x
		}
		if mirrorsY {
			y = from.Y - 1 - y
		}
		return at(x, y)
	})
}
