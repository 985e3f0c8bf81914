package imagefile

import (
	"errors"
	"fmt"
	"image"
	"os"

	"github.com/fmps/fmps/internal/raster"
)

// The limits of a file. Those of a picture's size are package fmps's.
const (
	MaxFileSize    = 2 << 30
	MaxPages       = 10_000
	MaxProfileSize = 15 << 20 // about what a JPEG can hold
)

// The causes of a refusal, besides a limit. The text of an error of [Parse] or [Page.Decode] follows "the file is".
var (
	ErrFormat      = errors.New("not a PNG, JPEG, WebP, GIF, TIFF, BMP, HEIC or AVIF picture")
	ErrDamaged     = errors.New("cut short or damaged")
	ErrUnsupported = errors.New("unsupported")
)

var errProfileSize = fmt.Errorf("over the limit of %d MiB for its colour profile", MaxProfileSize>>20)

func damaged(cause any) error { return fmt.Errorf("%w: %v", ErrDamaged, cause) }

func unsupported(what any) error {
	return fmt.Errorf("%w (%v); save it as a PNG", ErrUnsupported, what)
}

// A Format is a kind of file.
type Format string

// The formats. HEIF is the container of both HEIC and AVIF.
const (
	PNG  Format = "PNG"
	JPEG Format = "JPEG"
	WebP Format = "WebP"
	GIF  Format = "GIF"
	TIFF Format = "TIFF"
	BMP  Format = "BMP"
	HEIF Format = "HEIF"
)

// A parser reads a file's structure, but none of its pixels.
type parser func(data []byte) ([]Page, error)

// parsers are chosen by a file's first bytes, where ? stands for any.
var parsers = map[string]parser{
	pngSignature:              parsePNG,
	"\xff\xd8\xff":            parseJPEG,
	"RIFF????WEBP":            parseWebP,
	"GIF8?a":                  parseGIF,
	"II*\x00":                 parseTIFF,
	"MM\x00*":                 parseTIFF,
	"BM?????????????\x00\x00": parseBMP,
	"\x00\x00??ftyp":          parseHEIF,
	"II+\x00":                 refuse("BigTIFF"),
	"MM\x00+":                 refuse("BigTIFF"),
	"\xff\x0a":                refuse("JPEG XL"),
	"\x00\x00\x00\x0cJXL":     refuse("JPEG XL"),
}

func refuse(format string) parser {
	return func([]byte) ([]Page, error) { return nil, unsupported(format) }
}

func startsWith(data []byte, pattern string) bool {
	for i := range len(pattern) {
		if i == len(data) || (pattern[i] != '?' && pattern[i] != data[i]) {
			return false
		}
	}
	return true
}

// Parse returns a file's pages, whose pixels are yet to be decoded. Only a TIFF may have more than one: of an
// animation, the page is the first frame. The pages refer to data.
func Parse(data []byte) ([]Page, error) {
	for pattern, parse := range parsers {
		if !startsWith(data, pattern) {
			continue
		}
		pages, err := parse(data)
		for i := 0; i < len(pages) && err == nil; i++ {
			err = pages[i].check()
		}
		if err != nil {
			return nil, err
		}
		return pages, nil
	}
	return nil, ErrFormat
}

// Open is [Parse] for a file on disk. Its errors, and those of its pages, name the file.
func Open(name string) ([]Page, error) {
	if info, err := os.Stat(name); err == nil && info.Size() > MaxFileSize {
		return nil, fmt.Errorf("%s is over the limit of %d GiB", name, MaxFileSize>>30)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder, a pipe or a device, and not a picture", name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	pages, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", name, err)
	}
	for i, page := range pages {
		pages[i].pixels = func() (image.Image, error) {
			pixels, err := page.pixels()
			if err != nil {
				return nil, fmt.Errorf("%s is %w", name, err)
			}
			return pixels, nil
		}
	}
	return pages, nil
}

// Read decodes a file's first page.
func Read(name string) (Picture, error) {
	pages, err := Open(name)
	if err != nil {
		return Picture{}, err
	}
	return pages[0].Decode()
}

func (p Page) check() error {
	switch {
	case p.Size.X <= 0 || p.Size.Y <= 0:
		return damaged("it has no pixels")
	case len(p.stored.Profile) > MaxProfileSize:
		return errProfileSize
	default:
		return raster.CheckSize(p.Size)
	}
}

// classify takes a decoder's error for damage, unless it has the type that the decoder uses for what it lacks.
func classify[Unsupported error](err error) error {
	if err == nil {
		return nil
	}
	if _, lacking := errors.AsType[Unsupported](err); lacking {
		return unsupported(err)
	}
	return damaged(err)
}
