package imagefile

import (
	"encoding/binary"
	"image"
	"io"
)

func parseWebP(data []byte) ([]Page, error) {
	end := 8 + int(binary.LittleEndian.Uint32(data[4:]))
	if end < 12 || end > len(data)+1 { // Some writers leave out the last padding.
		return nil, damaged(io.ErrUnexpectedEOF)
	}
	page, animated := Page{Format: WebP}, false
	for rest := data[12:min(end, len(data))]; len(rest) >= 8; {
		size := int(binary.LittleEndian.Uint32(rest[4:]))
		if size > len(rest)-8 {
			return nil, damaged(io.ErrUnexpectedEOF)
		}
		switch kind, chunk := string(rest[:4]), rest[8:][:size]; kind {
		case "VP8X", "VP8 ", "VP8L":
			claimed := webpSize(kind, chunk)
			if page.Size != (image.Point{}) && page.Size != claimed {
				return nil, damaged("it has two sizes")
			}
			page.Size = claimed
		case "ANIM":
			animated = true
		case "ICCP":
			page.stored.Profile = chunk
		case "EXIF":
			page.tags = exifTags(chunk)
		case "XMP ":
			page.stored.XMP = chunk
		}
		rest = rest[min(8+size+size%2, len(rest)):]
	}
	page.pixels = func() (image.Image, error) {
		if animated {
			return nil, unsupported("an animated WebP")
		}
		return decodeWebP(data)
	}
	return []Page{page}, nil
}

// webpSize reads the header of the canvas, of a lossy frame or of a lossless one.
func webpSize(kind string, chunk []byte) image.Point {
	var header [12]byte
	copy(header[:], chunk)
	bits := func(at, shift, count int) int {
		return int(binary.LittleEndian.Uint32(header[at:])) >> shift & (1<<count - 1)
	}
	switch kind {
	case "VP8X":
		return image.Pt(1+bits(4, 0, 24), 1+bits(7, 0, 24))
	case "VP8L":
		return image.Pt(1+bits(1, 0, 14), 1+bits(1, 14, 14))
	default:
		return image.Pt(bits(6, 0, 14), bits(8, 0, 14))
	}
}
