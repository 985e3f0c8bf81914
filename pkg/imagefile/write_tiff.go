package imagefile

import "slices"

// encodeTIFF writes deflated strips. The libraries' encoders write no metadata.
func encodeTIFF(s samples, m Metadata) ([]byte, error) {
	const stripBytes, horizontalPredictor, straightAlpha, noUnit = 1 << 20, 2, 2, 1
	d, size, channels := m.exifWithText(), s.Bounds().Size(), len(s.channels())
	rows := min(stripBytes/(size.X*channels*s.bytesPerSample()), size.Y)

	file := make([]byte, tiffHeaderSize)
	var offsets, counts []int
	var strip []byte
	for top := 0; top < size.Y; top += rows {
		strip = strip[:0]
		for y := top; y < min(top+rows, size.Y); y++ {
			start := len(strip)
			strip = s.appendRow(strip, y, d.order)
			difference(strip[start:], s, d.order)
		}
		compressed := deflate(strip)
		offsets, counts, file = append(offsets, len(file)), append(counts, len(compressed)), append(file, compressed...)
	}
	file = append(file, make([]byte, len(file)%2)...)

	photometric := photometricRGB
	if s.grey {
		photometric = blackIsZero
	}
	if s.alpha {
		d.setNumbers(tagExtraSamples, typeShort, straightAlpha)
	}
	d.setNumbers(tagWidth, typeLong, size.X)
	d.setNumbers(tagHeight, typeLong, size.Y)
	d.setNumbers(tagBitsPerSample, typeShort, slices.Repeat([]int{8 * s.bytesPerSample()}, channels)...)
	d.setNumbers(tagCompression, typeShort, compressionDeflate)
	d.setNumbers(tagPhotometric, typeShort, photometric)
	d.setNumbers(tagStripOffsets, typeLong, offsets...)
	d.setNumbers(tagSamplesPerPixel, typeShort, channels)
	d.setNumbers(tagRowsPerStrip, typeLong, rows)
	d.setNumbers(tagStripByteCounts, typeLong, counts...)
	d.setNumbers(tagPredictor, typeShort, horizontalPredictor)
	d.setNumbers(tagXResolution, typeRational, 1, 1)
	d.setNumbers(tagYResolution, typeRational, 1, 1)
	d.setNumbers(tagResolutionUnit, typeShort, noUnit)
	d.setDPI(m.DPI)
	d.setBytes(tagProfile, typeUndefined, m.profile())
	d.setBytes(tagXMP, typeByte, m.XMP)
	d.setBytes(tagIPTC, typeLong, slices.Concat(m.IPTC, make([]byte, -len(m.IPTC)&3)))
	copy(file, d.header(len(file)))
	return d.appendTo(file), nil
}

// difference subtracts from each sample of a row the one a pixel to its left.
func difference(row []byte, s samples, order byteOrder) {
	width := s.bytesPerSample()
	step := len(s.channels()) * width
	for i := len(row) - width; i >= step; i -= width {
		if s.deep {
			order.PutUint16(row[i:], order.Uint16(row[i:])-order.Uint16(row[i-step:]))
		} else {
			row[i] -= row[i-step]
		}
	}
}
