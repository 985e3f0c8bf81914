package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"math"
	"slices"
	"unicode/utf8"
)

const (
	pngSignature   = "\x89PNG\r\n\x1a\n"
	xmpKeyword     = "XML:com.adobe.xmp"
	iptcKeyword    = "Raw profile type iptc" // ImageMagick's way, which ExifTool follows
	inchesPerMetre = 1 / 0.0254
)

// The bits of PNG's colour type.
const pngColorBit, pngAlphaBit = 2, 4

// pngKeywords are the standard ones. Under others, programs store the location and thumbnails.
var pngKeywords = []string{
	"Title", "Author", "Description", "Copyright", "Creation Time", "Software", "Disclaimer", "Warning", "Source",
	"Comment",
}

// A pngReader gathers what a file's chunks say.
type pngReader struct {
	Page
	room int // the bytes that compressed chunks may still inflate to
}

func parsePNG(data []byte) ([]Page, error) {
	r := pngReader{Page{Format: PNG}, 2 * MaxProfileSize}
	essential := [][]byte{[]byte(pngSignature)} // A fault in any other chunk must not refuse the file.
	for kind, rest := "", data[len(pngSignature):]; kind != "IEND"; {
		if len(rest) < 12 || int(binary.BigEndian.Uint32(rest)) > len(rest)-12 {
			return nil, damaged(io.ErrUnexpectedEOF)
		}
		end := 8 + int(binary.BigEndian.Uint32(rest))
		kind = string(rest[4:8])
		intact := crc32.ChecksumIEEE(rest[4:end]) == binary.BigEndian.Uint32(rest[end:])
		switch kind {
		case "CgBI":
			return nil, unsupported("a PNG that Xcode has optimised")
		case "IHDR", "PLTE", "tRNS", "IDAT", "IEND":
			if !intact {
				return nil, damaged("the checksum of its " + kind + " chunk is wrong")
			}
			essential = append(essential, rest[:end+4])
		}
		if intact {
			r.read(kind, rest[8:end])
		}
		rest = rest[end+4:]
	}
	r.pixels = func() (image.Image, error) {
		pixels, err := png.Decode(bytes.NewReader(slices.Concat(essential...)))
		return pixels, classify[png.UnsupportedError](err)
	}
	return []Page{r.Page}, nil
}

func (r *pngReader) read(kind string, data []byte) {
	number := func(at int) int { return int(binary.BigEndian.Uint32(data[at:])) }
	switch {
	case kind == "IHDR" && len(data) == 13 && r.Size == image.Point{}:
		r.Size, r.Deep, r.stored.Grey = image.Pt(number(0), number(4)), data[8] == 16, data[9]&pngColorBit == 0
	case kind == "pHYs" && len(data) == 9 && data[8] == 1:
		r.stored.DPI = [2]float64{fromPerMetre(number(0)), fromPerMetre(number(4))}
	case kind == "eXIf":
		r.tags = exifTags(data)
	case kind == "iCCP":
		_, compressed, _ := bytes.Cut(data, []byte{0, 0})
		r.stored.Profile = r.inflate(compressed)
	case kind == "tEXt", kind == "zTXt", kind == "iTXt":
		r.readText(kind, data)
	case len(data) > 0 && len(data) == map[string]int{"cICP": 4, "sRGB": 1, "gAMA": 4, "cHRM": 32}[kind]:
		r.stored.PNGColor = with(r.stored.PNGColor, kind, slices.Clone(data))
	}
}

func (r *pngReader) readText(kind string, data []byte) {
	name, text, _ := bytes.Cut(data, []byte{0})
	compressed := kind == "zTXt"
	if compressed {
		text = text[min(1, len(text)):]
	} else if kind == "iTXt" && len(text) > 2 { // two bytes on compression, a language, and the keyword in it
		parts := bytes.SplitN(text[2:], []byte{0}, 3)
		compressed, text = text[0] == 1, parts[len(parts)-1]
	}
	if compressed {
		text = r.inflate(text)
	}
	switch keyword := string(name); {
	case keyword == xmpKeyword:
		r.stored.XMP = text
	case keyword == iptcKeyword:
		r.stored.IPTC = rawProfile(text)
		if startsWith(r.stored.IPTC, "8BIM") {
			r.stored.IPTC = iptcIn(r.stored.IPTC)
		}
	case r.tags.fields == nil && (keyword == "Raw profile type exif" || keyword == "Raw profile type APP1"):
		r.tags = exifTags(rawProfile(text))
		delete(r.tags.fields, tagOrientation) // No viewer looks for it here.
	case slices.Contains(pngKeywords, keyword) && len(text) > 0:
		r.stored.Text = with(r.stored.Text, keyword, fromLatin1(text))
	}
}

// inflate returns nil for damaged data. What is too large it cuts short, just over the limit of a profile.
func (r *pngReader) inflate(compressed []byte) []byte {
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil
	}
	inflated, err := io.ReadAll(io.LimitReader(reader, int64(min(r.room, MaxProfileSize+1))))
	r.room -= len(inflated)
	if err != nil {
		return nil
	}
	return inflated
}

// rawProfile reads a name, a length and hexadecimal digits, each after a line break.
func rawProfile(text []byte) []byte {
	parts := bytes.SplitN(bytes.TrimSpace(text), []byte("\n"), 3)
	data, _ := hex.AppendDecode(nil, bytes.ReplaceAll(parts[len(parts)-1], []byte("\n"), nil)) // It keeps what it can.
	return data
}

// fromLatin1 leaves UTF-8 as it is, since writers use that even where the standard does not allow it.
func fromLatin1(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	letters := make([]rune, len(text))
	for i, b := range text {
		letters[i] = rune(b)
	}
	return string(letters)
}

// fromPerMetre gives back a whole number of dots an inch, where that is what was rounded.
func fromPerMetre(dots int) float64 {
	dpi := float64(dots) / inchesPerMetre
	if whole := math.Round(dpi); math.Abs(whole*inchesPerMetre-float64(dots)) < 1 {
		return whole
	}
	return dpi
}

func with[V any](entries map[string]V, key string, value V) map[string]V {
	if entries == nil {
		entries = map[string]V{}
	}
	entries[key] = value
	return entries
}
