package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/autometa"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"github.com/fmps/fmps/pkg/fmps"
)

// readPicture returns a picture upright and in sRGB, or the first of an animation.
func readPicture(name string) (image.Image, error) {
	opened, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }() // It is only read.
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	file := pictureFile{opened, info.Size()}
	config, format, err := image.DecodeConfig(file.anew())
	if err != nil {
		return nil, undecodable(name, err)
	}
	if err := fmps.CheckSize(name, image.Pt(config.Width, config.Height)); err != nil {
		return nil, err
	}
	picture, err := file.decode(format)
	if err != nil {
		return nil, undecodable(name, err)
	}
	return picture, nil
}

var errAnimatedWebP = errors.New("an animated WebP; save one frame of it")

func undecodable(name string, err error) error {
	switch _, unsupported := errors.AsType[tiff.UnsupportedError](err); {
	case errors.Is(err, image.ErrFormat):
		return fmt.Errorf("%s is not a PNG, JPEG, WebP, GIF, TIFF or BMP picture, or a .npy array", name)
	case errors.Is(err, errAnimatedWebP):
		return fmt.Errorf("%s is %w", name, err)
	case unsupported:
		return fmt.Errorf("%s is a kind of TIFF that cannot be read; save it as a PNG: %w", name, err)
	default:
		return fmt.Errorf("%s is cut short, or its pixels or its colour profile are damaged: %w", name, err)
	}
}

type pictureFile struct {
	io.ReaderAt
	size int64
}

func (f pictureFile) anew() io.Reader { return io.NewSectionReader(f, 0, f.size) }

// turns sets a picture upright, by its EXIF orientation.
var turns = map[int]func(image.Image) image.Image{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

func (f pictureFile) decode(format string) (picture image.Image, err error) {
	var about tags
	switch format {
	case "jpeg", "png", "webp":
		picture, about, err = f.decodeWithEXIF(format)
	case "tiff":
		about = tagsOf(f)
		picture, err = f.decodeTIFF(about)
	case "gif", "bmp":
		picture, _, err = image.Decode(f.anew())
	default: // imaging adds Netpbm, and takes a file that is cut short for a whole one.
		err = image.ErrFormat
	}
	if turn := turns[about.number(orientationTag)]; turn != nil && err == nil {
		picture = turn(picture)
	}
	return picture, err
}

func (f pictureFile) decodeWithEXIF(format string) (picture image.Image, _ tags, err error) {
	chunks, err := f.chunks(format)
	if err != nil {
		return nil, tags{}, err
	}
	about, _, err := autometa.Load(f.anew())
	if about == nil {
		return nil, tags{}, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	profile, err := about.ICCProfileData()
	switch err = cmp.Or(err, checkProfile(profile)); {
	case err != nil:
	case about.HasFrames && format == "webp":
		err = errAnimatedWebP
	case format == "webp":
		picture, err = f.decodeWebP(profile)
	default:
		still := f.anew()
		if about.HasFrames { // imaging would decode them all.
			still = f.without(chunks, "acTL", "fcTL", "fdAT")
		}
		picture, err = imaging.Decode(still, imaging.Backends(imaging.GO_IMAGE), imaging.AutoOrientation(false))
	}
	exif := bytes.NewReader(bytes.TrimPrefix(about.ExifData(), []byte("Exif\x00\x00")))
	return picture, tagsOf(pictureFile{exif, exif.Size()}), err
}

// decodeWebP restores the contrast of a lossy file. Its levels run from 16 to 235, as in video, but
// Go's decoders convert them as if they ran from 0 to 255.
func (f pictureFile) decodeWebP(profile []byte) (image.Image, error) {
	picture, err := webp.Decode(f.anew())
	if err != nil {
		return nil, err
	}
	if model := picture.ColorModel(); model == color.YCbCrModel || model == color.NYCbCrAModel {
		stretch := func(level uint8) uint8 { return uint8(min(max((int(level)-16)*255+109, 0)/219, 255)) }
		picture = imaging.AdjustFunc(picture, func(c color.NRGBA) color.NRGBA {
			return color.NRGBA{stretch(c.R), stretch(c.G), stretch(c.B), c.A}
		})
	}
	return toSRGB(picture, profile)
}

// decodeTIFF mends fax compression, whose zeros Go's decoder takes for white even where the file says that they are black.
func (f pictureFile) decodeTIFF(about tags) (image.Image, error) {
	const group3, group4, blackIsZero = 3, 4, 1
	picture, err := tiff.Decode(f.anew())
	if err != nil {
		return nil, err
	}
	if compression := about.number(compressionTag); about.number(photometricTag) == blackIsZero && (compression == group3 || compression == group4) {
		picture = imaging.Invert(picture)
	}
	profile, err := about.bytes(profileTag)
	if err = cmp.Or(err, checkProfile(profile)); err != nil {
		return nil, err
	}
	return toSRGB(picture, profile)
}
