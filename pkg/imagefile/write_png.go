package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"maps"
	"math"
	"slices"
)

// The standard library's encoder has no grey with alpha, no metadata and no animation.

func encodePNG(s samples, m Metadata) ([]byte, error) {
	file := pngHead(s)
	for _, kind := range []string{"cICP", "sRGB", "gAMA", "cHRM"} {
		if data := m.PNGColor[kind]; data != nil && (kind != "sRGB" || m.Profile == nil) {
			file = appendChunk(file, kind, data)
		}
	}
	if m.Profile != nil {
		file = appendChunk(file, "iCCP", []byte("ICC profile\x00\x00"), deflate(m.Profile))
	}
	if m.DPI[0] > 0 && m.DPI[1] > 0 {
		const metres = 1
		across, down := math.Round(m.DPI[0]*inchesPerMetre), math.Round(m.DPI[1]*inchesPerMetre)
		file = appendChunk(file, "pHYs", uint32s(int(across), int(down)), []byte{metres})
	}
	if exif := m.exif().encode(); exif != nil {
		file = appendChunk(file, "eXIf", exif)
	}
	for _, keyword := range slices.Sorted(maps.Keys(m.Text)) {
		file = appendText(file, keyword, []byte(m.Text[keyword]))
	}
	file = appendText(file, xmpKeyword, m.XMP)
	if m.IPTC != nil {
		resource := asResource(m.IPTC)
		file = appendText(file, iptcKeyword,
			fmt.Appendf(nil, "\niptc\n%8d\n%s\n", len(resource), hex.EncodeToString(resource)))
	}
	return appendChunk(appendChunk(file, "IDAT", pngPixels(s)), "IEND"), nil
}

// A Frame is one picture of an animation.
type Frame struct {
	Image        image.Image
	Milliseconds uint16
}

// EncodeAnimation writes an animated PNG that loops, in sRGB. A viewer of stills shows the first frame.
func EncodeAnimation(w io.Writer, frames []Frame) error {
	if len(frames) == 0 {
		return errors.New("an animation needs a frame")
	}
	var file []byte
	sequence := 0
	for i, frame := range frames {
		if err := checkImage(frame.Image); err != nil {
			return err
		}
		s, size := samples{Image: frame.Image, alpha: true}, frame.Image.Bounds().Size()
		if size != frames[0].Image.Bounds().Size() {
			return errors.New("the frames of an animation must have one size")
		}
		if i == 0 {
			file = appendChunk(pngHead(s), "acTL", uint32s(len(frames), 0))
		}
		// At no offset, for so many thousandths of a second, in place of the frame before.
		file = appendChunk(file, "fcTL", uint32s(sequence, size.X, size.Y, 0, 0, int(frame.Milliseconds)<<16|1000),
			[]byte{0, 0})
		if i == 0 {
			file, sequence = appendChunk(file, "IDAT", pngPixels(s)), sequence+1
		} else {
			file, sequence = appendChunk(file, "fdAT", uint32s(sequence+1), pngPixels(s)), sequence+2
		}
	}
	_, err := w.Write(appendChunk(file, "IEND"))
	return err
}

func pngHead(s samples) []byte {
	colorType := byte(0)
	if !s.grey {
		colorType |= pngColorBit
	}
	if s.alpha {
		colorType |= pngAlphaBit
	}
	size := uint32s(s.Bounds().Dx(), s.Bounds().Dy())
	return appendChunk([]byte(pngSignature), "IHDR", size, []byte{byte(8 * s.bytesPerSample()), colorType, 0, 0, 0})
}

// pngPixels filters every row by Paeth's predictor.
func pngPixels(s samples) []byte {
	const paeth = 4
	step := len(s.channels()) * s.bytesPerSample()
	size := step * s.Bounds().Dx()
	// Each row starts with a pixel of zeros, as the first one's neighbour.
	above, row, filtered := make([]byte, step+size), make([]byte, step+size), make([]byte, 1+size)
	var out bytes.Buffer
	compressor := newCompressor(&out)
	for y := range s.Bounds().Dy() {
		above, row = row, s.appendRow(above[:step], y, binary.BigEndian)
		filtered[0] = paeth
		for i := range size {
			filtered[1+i] = row[step+i] - paethPredictor(row[i], above[step+i], above[i])
		}
		_, _ = compressor.Write(filtered) // A buffer takes anything.
	}
	_ = compressor.Close()
	return out.Bytes()
}

func paethPredictor(left, above, corner byte) byte {
	across, down := int(above)-int(corner), int(left)-int(corner)
	toLeft, toAbove, toCorner := max(across, -across), max(down, -down), max(across+down, -across-down)
	switch {
	case toLeft <= toAbove && toLeft <= toCorner:
		return left
	case toAbove <= toCorner:
		return above
	default:
		return corner
	}
}

func appendChunk(file []byte, kind string, parts ...[]byte) []byte {
	start := len(file)
	file = append(append(file, 0, 0, 0, 0), kind...)
	for _, part := range parts {
		file = append(file, part...)
	}
	binary.BigEndian.PutUint32(file[start:], uint32(len(file)-start-8))
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start+4:]))
}

// appendText writes nothing for no text. Only what is not ASCII needs the international chunk.
func appendText(file []byte, keyword string, text []byte) []byte {
	switch {
	case len(text) == 0:
		return file
	case slices.Max(text) < 0x80 && keyword != xmpKeyword:
		return appendChunk(file, "tEXt", []byte(keyword+"\x00"), text)
	default:
		return appendChunk(file, "iTXt", []byte(keyword+"\x00\x00\x00\x00\x00"), text)
	}
}

func uint32s(numbers ...int) (data []byte) {
	for _, n := range numbers {
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	return data
}

// newCompressor uses a low level. On a photograph the default takes twice as long, to save 2%.
func newCompressor(w io.Writer) *zlib.Writer {
	compressor, _ := zlib.NewWriterLevel(w, 4) // The level is valid.
	return compressor
}

func deflate(data []byte) []byte {
	var out bytes.Buffer
	compressor := newCompressor(&out)
	_, _ = compressor.Write(data) // A buffer takes anything.
	_ = compressor.Close()
	return out.Bytes()
}
