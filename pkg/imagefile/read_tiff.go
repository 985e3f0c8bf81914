package imagefile

import (
	"fmt"
	"image"
	"io"
	"slices"
)

// The values of TIFF's tags.
const (
	whiteIsZero, blackIsZero, photometricRGB, photometricPalette, photometricInks = 0, 1, 2, 3, 5

	compressionOldJPEG, compressionJPEG, compressionDeflate = 6, 7, 8
)

func parseTIFF(data []byte) (pages []Page, err error) {
	first := firstDirectory(data)
	if first.has(tagDNGVersion) || startsWith(data, "????????CR") {
		return nil, unsupported("a camera's raw file")
	}
	if len(first.fields) == 0 {
		return nil, damaged("it has no directory")
	}
	// Sound directories do not overlap, so together they fit in the file.
	room, seen := len(data), map[int]bool{0: true}
	for queue := []int{int(first.order.Uint32(data[4:]))}; len(queue) > 0; queue = queue[1:] {
		offset := queue[0]
		if seen[offset] {
			continue
		}
		d := first.at(offset)
		if len(d.fields) == 0 {
			return nil, damaged("a page is missing")
		}
		seen[offset], room = true, room-entrySize*int(d.order.Uint16(data[offset:]))
		queue = append(queue, d.next)
		switch {
		case d.lostProfile:
			return nil, damaged(io.ErrUnexpectedEOF)
		case room < 0:
			return nil, damaged("its pages overlap")
		case isPreview(d): // The picture may lie beneath it.
			queue = append(queue, d.numbers(tagSubDirectories)...)
		case len(pages) == MaxPages:
			return nil, fmt.Errorf("over the limit of %d pages", MaxPages)
		default:
			pages = append(pages, tiffPage(d, offset))
		}
	}
	if pages == nil { // A thumbnail that was saved by itself.
		pages = []Page{tiffPage(first, int(first.order.Uint32(data[4:])))}
	}
	return pages, nil
}

// isPreview reports whether a directory is a reduced copy of another, or its transparency mask.
func isPreview(d directory) bool {
	const reduced, mask, oldReduced = 1, 4, 2
	return d.number(tagSubfileType)&(reduced|mask) != 0 || d.number(tagOldSubfileType) == oldReduced
}

func tiffPage(d directory, offset int) Page {
	photometric := d.number(tagPhotometric)
	return Page{
		Format: TIFF,
		Size:   image.Pt(d.number(tagWidth), d.number(tagHeight)),
		Deep:   d.number(tagBitsPerSample) > 8,
		CMYK:   photometric == photometricInks,
		stored: Metadata{
			Grey:    photometric <= blackIsZero,
			Profile: d.fields[tagProfile].values, XMP: d.fields[tagXMP].values, IPTC: d.fields[tagIPTC].values,
		},
		tags: d,
		pixels: func() (image.Image, error) {
			if feature := unreadFeature(d); feature != "" {
				return nil, unsupported("a TIFF with " + feature)
			}
			return decodeTIFF(d, offset)
		},
	}
}

// isFax reports whether a page has one of CCITT's compressions.
func isFax(d directory) bool { return d.number(tagCompression) >= 2 && d.number(tagCompression) <= 4 }

// unreadFeature names what the decoder would pass over, and so misread.
func unreadFeature(d directory) string {
	photometric := d.number(tagPhotometric)
	samples, bits := max(d.number(tagSamplesPerPixel), 1), d.numbers(tagBitsPerSample)
	colors := map[int]int{photometricRGB: 3, photometricInks: 4}[photometric]
	hasAlpha := photometric == photometricRGB && samples == 4 && d.number(tagExtraSamples) != 0
	switch {
	case d.number(tagCompression) == compressionOldJPEG, d.number(tagCompression) == compressionJPEG:
		return "JPEG compression"
	case photometric > photometricInks:
		return "YCbCr, Lab or raw colours"
	case samples > 1 && d.number(tagPlanar) == 2:
		return "separate planes"
	case samples != max(colors, 1) && !hasAlpha, d.number(tagInkSet) == 2:
		return "extra channels"
	case max(len(bits), 1) != samples, len(bits) > 0 && slices.Min(bits) != slices.Max(bits),
		samples > 1 && bits[0] != 8 && bits[0] != 16, photometric == photometricPalette && d.number(tagBitsPerSample) > 8:
		return fmt.Sprintf("%v bits a sample", bits)
	case d.number(tagFillOrder) == 2 && !isFax(d):
		return "reversed bits"
	case d.number(tagPredictor) > 2:
		return "floating-point numbers"
	default:
		return ""
	}
}
