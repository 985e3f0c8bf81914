//go:build !js

package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"

	"github.com/hhrutter/tiff"
	"github.com/jsummers/gobmp"
	"golang.org/x/image/webp"

	"github.com/fmps/fmps/internal/format/libheif"
	"github.com/fmps/fmps/internal/raster"
)

// This file has the decoders that a browser need not download, since it has its own.

func decodeJPEG(data []byte) (image.Image, error) {
	pixels, err := jpeg.Decode(bytes.NewReader(data))
	return pixels, classify[jpeg.UnsupportedError](err)
}

// decodeGIF lays the first frame on its canvas, of which it may cover only a part.
func decodeGIF(data []byte, canvas image.Point) (image.Image, error) {
	frame, err := gif.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	if frame.Bounds().Size() == canvas {
		return frame, nil
	}
	return raster.Layout{}.Draw(canvas, func(x, y int) color.NRGBA64 {
		if !image.Pt(x, y).In(frame.Bounds()) {
			return color.NRGBA64{}
		}
		return raster.Straight(frame.At(x, y))
	}), nil
}

func decodeBMP(data []byte) (image.Image, error) {
	pixels, err := gobmp.Decode(bytes.NewReader(data))
	return pixels, classify[gobmp.UnsupportedError](err)
}

func decodeTIFF(d directory, offset int) (image.Image, error) {
	pixels, err := tiff.DecodeAt(bytes.NewReader(d.file), int64(offset))
	if err != nil {
		return nil, classify[tiff.UnsupportedError](err)
	}
	// The decoder shows the runs that fax codes call white as white, whatever the page says of them.
	if grey, isGrey := pixels.(*image.Gray); isGrey && isFax(d) && d.number(tagPhotometric) == blackIsZero {
		for i := range grey.Pix {
			grey.Pix[i] ^= 0xff
		}
	}
	return pixels, nil
}

func decodeWebP(data []byte) (image.Image, error) {
	pixels, err := webp.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	limitedRange := ycbcrRange{16, 255.0 / 219, 255.0 / 224, 0}
	switch planes := pixels.(type) {
	case *image.YCbCr:
		return limitedRange.toRGB(planes), nil
	case *image.NYCbCrA:
		out := limitedRange.toRGB(&planes.YCbCr)
		for i := range len(out.Pix) / 4 {
			out.Pix[4*i+3] = planes.A[planes.AOffset(i%out.Rect.Dx(), i/out.Rect.Dx())]
		}
		return out, nil
	default:
		return pixels, nil
	}
}

func decodeHEIF(data []byte) (image.Image, error) {
	pixels, err := libheif.Decode(data)
	switch {
	case err == nil:
		return pixels, nil
	case errors.Is(err, libheif.ErrMissing):
		return nil, fmt.Errorf("%w here: %w", ErrUnsupported, err)
	default: // Older versions refuse sound files from newer phones as invalid, so no refusal proves damage.
		return nil, unsupported(err)
	}
}
