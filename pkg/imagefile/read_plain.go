package imagefile

import (
	"encoding/binary"
	"image"
	"io"
)

// This file has the formats with next to no metadata.

func parseGIF(data []byte) ([]Page, error) {
	if len(data) < 10 {
		return nil, damaged(io.ErrUnexpectedEOF)
	}
	size := image.Pt(int(binary.LittleEndian.Uint16(data[6:])), int(binary.LittleEndian.Uint16(data[8:])))
	return []Page{{Format: GIF, Size: size, pixels: func() (image.Image, error) { return decodeGIF(data, size) }}}, nil
}

func parseBMP(data []byte) ([]Page, error) {
	const fileHeaderSize, oldestHeader, usualHeader, profileHeader = 14, 12, 40, 124
	var header [profileHeader]byte
	copy(header[:], data[fileHeaderSize:])
	number := func(at int) int { return int(int32(binary.LittleEndian.Uint32(header[at:]))) }
	page := Page{Format: BMP, Size: image.Pt(number(4), max(number(8), -number(8)))} // A negative height is top-down.
	if number(0) == oldestHeader {
		page.Size = image.Pt(number(4)&0xffff, number(6)&0xffff)
	}
	// The decoder takes the end of the file for the end of the runs.
	runLength := number(0) >= usualHeader && (number(16) == 1 || number(16) == 2)
	if runLength && int(binary.LittleEndian.Uint32(data[10:]))+number(20) > len(data) {
		return nil, damaged(io.ErrUnexpectedEOF)
	}
	if number(0) >= usualHeader && number(24) > 0 && number(28) > 0 {
		page.stored.DPI = [2]float64{fromPerMetre(number(24)), fromPerMetre(number(28))}
	}
	start, size := fileHeaderSize+number(112), number(116)
	if number(0) >= profileHeader && string(header[56:60]) == "DEBM" && start > 0 && size > 0 && start+size <= len(data) {
		page.stored.Profile = data[start:][:size]
	}
	page.pixels = func() (image.Image, error) { return decodeBMP(data) }
	return []Page{page}, nil
}
