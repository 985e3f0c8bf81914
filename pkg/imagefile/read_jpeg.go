package imagefile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"slices"
)

// JPEG's markers.
const (
	markerEnd       = 0xd9
	markerScan      = 0xda
	markerJFIF      = 0xe0
	markerEXIF      = 0xe1 // and XMP
	markerProfile   = 0xe2
	markerPhotoshop = 0xed
	markerComment   = 0xfe
)

// What the segments of metadata start with.
const (
	jfifPrefix      = "JFIF\x00"
	xmpPrefix       = "http://ns.adobe.com/xap/1.0/\x00"
	profilePrefix   = "ICC_PROFILE\x00"
	photoshopPrefix = "Photoshop 3.0\x00"
)

// A jpegReader gathers what a file's segments say.
type jpegReader struct {
	Page
	profile   [256][]byte // its parts, by their numbers
	resources []byte
	scans     int
	lacking   string // a coding that the decoder has not, and would take for damage
}

// maxScans is far more than any encoder writes. Each costs a pass over the picture, in as little as ten bytes.
const maxScans = 500

func parseJPEG(data []byte) ([]Page, error) {
	r := jpegReader{Page: Page{Format: JPEG}}
	marker, rest := nextMarker(data[2:])
	for marker != markerEnd && len(rest) >= 2 {
		end := int(binary.BigEndian.Uint16(rest))
		if end < 2 || end > len(rest) {
			break
		}
		r.read(marker, rest[2:end])
		marker, rest = nextMarker(rest[end:])
	}
	switch {
	case marker != markerEnd:
		return nil, damaged(io.ErrUnexpectedEOF)
	case r.scans > maxScans:
		return nil, fmt.Errorf("over the limit of %d scans", maxScans)
	}
	r.stored.Profile, r.stored.IPTC = slices.Concat(r.profile[:]...), iptcIn(r.resources)
	r.pixels = func() (image.Image, error) {
		pixels, err := decodeJPEG(data)
		if err != nil && r.lacking != "" {
			return nil, unsupported(r.lacking)
		}
		return pixels, err
	}
	return []Page{r.Page}, nil
}

// nextMarker passes over coded pixels, with their stuffed bytes and restart markers. At the end it returns 0.
func nextMarker(data []byte) (marker byte, rest []byte) {
	for {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 || i == len(data)-1 {
			return 0, nil
		}
		marker, data = data[i+1], data[i+1:]
		if marker > 1 && marker != 0xff && (marker < 0xd0 || marker > 0xd8) {
			return marker, data[1:]
		}
	}
}

func isFrame(marker byte) bool {
	return marker>>4 == 0xc && marker != 0xc4 && marker != 0xc8 && marker != 0xcc
}

func (r *jpegReader) read(marker byte, data []byte) {
	number := func(at int) int { return int(binary.BigEndian.Uint16(data[at:])) }
	has := func(kind byte, prefix string) bool { return marker == kind && startsWith(data, prefix) }
	switch {
	case marker == markerScan:
		r.scans++
	case isFrame(marker) && len(data) >= 6 && r.Size == image.Point{}:
		r.Size, r.Deep, r.stored.Grey, r.CMYK = image.Pt(number(3), number(1)), data[0] > 8, data[5] == 1, data[5] == 4
		if marker > 0xc2 {
			r.lacking = "a lossless or arithmetic-coded JPEG"
		}
	case has(markerJFIF, jfifPrefix+"???????"):
		perInch := map[byte]float64{1: 1, 2: 2.54}[data[7]]
		r.stored.DPI = [2]float64{perInch * float64(number(8)), perInch * float64(number(10))}
	case has(markerEXIF, exifPrefix) && r.tags.fields == nil:
		r.tags = exifTags(data)
	case has(markerEXIF, xmpPrefix) && r.stored.XMP == nil:
		r.stored.XMP = data[len(xmpPrefix):]
	case has(markerProfile, profilePrefix+"??"):
		r.profile[data[len(profilePrefix)]] = data[len(profilePrefix)+2:]
	case has(markerPhotoshop, photoshopPrefix):
		r.resources = append(r.resources, data[len(photoshopPrefix):]...)
	case marker == markerComment && r.stored.Text == nil && len(data) > 0:
		text, _, _ := bytes.Cut(data, []byte{0})
		r.stored.Text = map[string]string{"Comment": fromLatin1(text)}
	}
}
