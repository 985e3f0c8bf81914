package imagefile

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// The tags of TIFF and EXIF that are read or written by name.
const (
	tagSubfileType     = 254
	tagOldSubfileType  = 255
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagDescription     = 270
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagXResolution     = 282
	tagYResolution     = 283
	tagPlanar          = 284
	tagResolutionUnit  = 296
	tagArtist          = 315
	tagPredictor       = 317
	tagSubDirectories  = 330
	tagInkSet          = 332
	tagExtraSamples    = 338
	tagXMP             = 700
	tagCopyright       = 33432
	tagIPTC            = 33723
	tagEXIF            = 34665
	tagProfile         = 34675
	tagInterop         = 40965
	tagDNGVersion      = 50706
)

// The types of a field.
const (
	typeByte      = 1
	typeASCII     = 2
	typeShort     = 3
	typeLong      = 4
	typeRational  = 5
	typeUndefined = 7
	typeDirectory = 13
)

// typeSizes has the bytes in one value of each type. EXIF 3 adds 129, for UTF-8.
var typeSizes = map[uint16]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 129: 1}

const tiffHeaderSize, entrySize = 8, 12

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// A directory is an image file directory (IFD), of which TIFF and EXIF are both made.
type directory struct {
	order  byteOrder
	fields map[uint16]field

	file        []byte // that it was read from
	next        int    // the offset of the following directory, or 0
	lostProfile bool   // if its profile lies past the end
}

// A field has values, or else leads to another directory that is to be written.
type field struct {
	kind   uint16
	values []byte
	child  *directory
}

// firstDirectory reads a file that starts with a TIFF header. Anything else has an empty one.
func firstDirectory(file []byte) directory {
	d := directory{order: binary.BigEndian, file: file}
	if len(file) < tiffHeaderSize {
		return d
	}
	if file[0] == 'I' {
		d.order = binary.LittleEndian
	}
	return d.at(int(d.order.Uint32(file[4:])))
}

// at reads another directory of the same file. It skips each field that is faulty, since editors leave many.
func (d directory) at(offset int) directory {
	read := directory{order: d.order, fields: map[uint16]field{}, file: d.file}
	if offset < tiffHeaderSize || offset+2 > len(d.file) {
		return read
	}
	count, rest := d.order.Uint16(d.file[offset:]), d.file[offset+2:]
	for ; count > 0 && len(rest) >= entrySize; count, rest = count-1, rest[entrySize:] {
		tag, kind := d.order.Uint16(rest), d.order.Uint16(rest[2:])
		size, at := typeSizes[kind]*int(d.order.Uint32(rest[4:])), int(d.order.Uint32(rest[8:]))
		switch {
		case size == 0:
		case size <= 4:
			read.fields[tag] = field{kind: kind, values: rest[8:][:size]}
		case at+size <= len(d.file):
			read.fields[tag] = field{kind: kind, values: d.file[at:][:size]}
		case tag == tagProfile:
			read.lostProfile = true
		}
	}
	if count == 0 && len(rest) >= 4 {
		read.next = int(d.order.Uint32(rest))
	}
	return read
}

func (d directory) has(tag uint16) bool { return d.fields[tag].kind != 0 }

// numbers returns the first few whole numbers of a field. A rational is two.
func (d directory) numbers(tag uint16) (numbers []int) {
	const few = 16
	f := d.fields[tag]
	for rest := f.values; len(rest) > 0 && len(numbers) < few; {
		switch f.kind {
		case typeByte:
			numbers, rest = append(numbers, int(rest[0])), rest[1:]
		case typeShort:
			numbers, rest = append(numbers, int(d.order.Uint16(rest))), rest[2:]
		case typeLong, typeRational, typeDirectory:
			numbers, rest = append(numbers, int(d.order.Uint32(rest))), rest[4:]
		default:
			return nil
		}
	}
	return numbers
}

// number returns 0 for a missing tag.
func (d directory) number(tag uint16) int { return append(d.numbers(tag), 0)[0] }

func (d directory) dpi() (dpi [2]float64) {
	perInch := map[int]float64{0: 1, 2: 1, 3: 2.54}[d.number(tagResolutionUnit)]
	for i, tag := range []uint16{tagXResolution, tagYResolution} {
		ratio := append(d.numbers(tag), 1)
		if len(ratio) < 2 || ratio[0] == 0 || ratio[1] == 0 {
			return [2]float64{}
		}
		dpi[i] = perInch * float64(ratio[0]) / float64(ratio[1])
	}
	return dpi
}

func (d directory) setDPI(dpi [2]float64) {
	const inches, denominator = 2, 1000
	if dpi[0] > 0 && dpi[1] > 0 {
		d.setNumbers(tagResolutionUnit, typeShort, inches)
		d.setNumbers(tagXResolution, typeRational, int(math.Round(dpi[0]*denominator)), denominator)
		d.setNumbers(tagYResolution, typeRational, int(math.Round(dpi[1]*denominator)), denominator)
	}
}

func (d directory) setNumbers(tag, kind uint16, numbers ...int) {
	var values []byte
	for _, n := range numbers {
		if kind == typeShort {
			values = d.order.AppendUint16(values, uint16(n))
		} else {
			values = d.order.AppendUint32(values, uint32(n))
		}
	}
	d.setBytes(tag, kind, values)
}

// setBytes sets no field for no values.
func (d directory) setBytes(tag, kind uint16, values []byte) {
	if len(values) > 0 {
		d.fields[tag] = field{kind: kind, values: values}
	}
}

// header starts a file whose first directory lies at an offset.
func (d directory) header(offset int) []byte {
	mark := d.order.AppendUint16(nil, 'I'<<8|'M')[1:] // The low byte comes last only if the order is big-endian.
	return d.order.AppendUint32(d.order.AppendUint16(slices.Repeat(mark, 2), 42), uint32(offset))
}

// encode returns a file with only this directory, or nil if it is empty.
func (d directory) encode() []byte {
	if len(d.fields) == 0 {
		return nil
	}
	return d.appendTo(d.header(tiffHeaderSize))
}

// appendTo writes the directory at the end of a file of even length, and then what its fields point to.
func (d directory) appendTo(file []byte) []byte {
	file = d.order.AppendUint16(file, uint16(len(d.fields)))
	entry := len(file)
	file = append(file, make([]byte, entrySize*len(d.fields)+4)...)
	for _, tag := range slices.Sorted(maps.Keys(d.fields)) {
		f, place := d.fields[tag], d.order.AppendUint32(nil, uint32(len(file)))
		switch {
		case f.child != nil:
			f.values, file = place, f.child.appendTo(file)
		case len(f.values) > 4:
			file = append(append(file, f.values...), make([]byte, len(f.values)%2)...)
		default:
			place = f.values
		}
		d.order.PutUint16(file[entry:], tag)
		d.order.PutUint16(file[entry+2:], f.kind)
		d.order.PutUint32(file[entry+4:], uint32(len(f.values)/typeSizes[f.kind]))
		copy(file[entry+8:], place)
		entry += entrySize
	}
	return file
}
