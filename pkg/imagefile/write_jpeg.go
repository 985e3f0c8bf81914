package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gen2brain/jpegn"

	"github.com/fmps/fmps/internal/raster"
)

const maxSegmentSize = math.MaxUint16 - 2

// encodeJPEG does not use the standard library's encoder, which always halves the chroma.
func encodeJPEG(s samples, m Metadata) ([]byte, error) {
	var encoded bytes.Buffer
	options := &jpegn.EncodeOptions{Quality: 95, Subsampling: jpegn.Subsample444, OptimizeCoding: true}
	if s.grey {
		options.Subsampling = jpegn.SubsampleGray
	}
	if err := jpegn.Encode(&encoded, onWhite(s), options); err != nil {
		return nil, err
	}
	// The encoder's own JFIF segment comes first, and has no resolution.
	body := encoded.Bytes()[4:]
	body = body[binary.BigEndian.Uint16(body):]

	file := []byte{0xff, 0xd8}
	add := func(marker byte, prefix string, data []byte) {
		if size := len(prefix) + len(data); len(data) > 0 && size <= maxSegmentSize {
			file = binary.BigEndian.AppendUint16(append(file, 0xff, marker), uint16(2+size))
			file = append(append(file, prefix...), data...)
		}
	}
	add(markerJFIF, jfifPrefix, jfif(m.DPI))
	add(markerEXIF, exifPrefix, m.exifWithText().encode())
	add(markerEXIF, xmpPrefix, m.XMP)
	parts := slices.Collect(slices.Chunk(m.profile(), maxSegmentSize-len(profilePrefix)-2))
	for i, part := range parts {
		add(markerProfile, profilePrefix+string([]byte{byte(i + 1), byte(len(parts))}), part)
	}
	if m.IPTC != nil {
		for part := range slices.Chunk(asResource(m.IPTC), maxSegmentSize-len(photoshopPrefix)) {
			add(markerPhotoshop, photoshopPrefix, part)
		}
	}
	add(markerComment, "", []byte(m.Text["Comment"]))
	return append(file, body...), nil
}

// jfif is version 1.2, a unit, two densities and no thumbnail.
func jfif(dpi [2]float64) []byte {
	unit, across, down := byte(1), int(math.Round(dpi[0])), int(math.Round(dpi[1]))
	if min(across, down) < 1 || max(across, down) > math.MaxUint16 {
		unit, across, down = 0, 1, 1 // square pixels of no size
	}
	return slices.Concat([]byte{1, 2, unit}, uint32s(across<<16|down), []byte{0, 0})
}

func onWhite(s samples) image.Image {
	at := raster.ReaderOf(s.Image)
	flat := raster.Layout{Grey: s.grey}.Draw(s.Bounds().Size(), func(x, y int) color.NRGBA64 {
		const white = math.MaxUint16
		p := at(x, y)
		over := func(level uint16) uint16 { return uint16(uint32(level)*uint32(p.A)/white) + white - p.A }
		return color.NRGBA64{over(p.R), over(p.G), over(p.B), white}
	})
	if opaque, hasColor := flat.(*image.NRGBA); hasColor {
		return (*image.RGBA)(opaque) // The encoder is fastest on this type.
	}
	return flat
}
