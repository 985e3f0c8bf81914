package imagefile

import (
	"bytes"
	"maps"
	"slices"
)

const exifPrefix = "Exif\x00\x00"

// exifTags reads EXIF, which some writers start with JPEG's prefix in other formats too.
func exifTags(exif []byte) directory {
	return firstDirectory(bytes.TrimPrefix(exif, []byte(exifPrefix)))
}

// describesPicture reports whether a tag of the first directory still holds after an edit. The others say how the
// pixels are stored, or lead to the location and to previews.
func describesPicture(tag uint16) bool {
	switch tag {
	case 269, tagDescription, 271, 272, 285, 305, 306, tagArtist, 316, tagCopyright: // names, the camera, the date
	case 18246, 18249, 40091, 40092, 40093, 40094, 40095: // Windows's rating, title, comment, author and keywords
	case tagEXIF:
	default:
		return false
	}
	return true
}

// describesLayout recognises the descriptions in which ImageJ, OME and tifffile say how a stack's pages are arranged.
func describesLayout(text []byte) bool {
	return bytes.HasPrefix(text, []byte("ImageJ=")) || bytes.HasPrefix(text, []byte(`{"shape"`)) ||
		bytes.Contains(text, []byte("openmicroscopy.org/Schemas"))
}

// describesShot does the same for the EXIF directory, of which only the standard's own tags are kept.
func describesShot(tag uint16) bool {
	switch tag {
	case 37500: // The maker's note may hold a preview and the location.
	case 37121, 37122, 37396, 40962, 40963, 41492: // compression, size, and places in the stored pixels
	default:
		return (tag >= 33434 && tag <= 33437) || (tag >= 34850 && tag <= 34869 && tag != 34853) ||
			(tag >= 36864 && tag <= 37893) || (tag >= 40960 && tag <= 40965) || (tag >= 41483 && tag <= 42240)
	}
	return false
}

// namesColorSpace keeps the interoperability index, by which a camera marks Adobe RGB.
func namesColorSpace(tag uint16) bool { return tag <= 2 }

// keptEXIF returns a copy to write. It fits in a JPEG's segment, with room for a few more fields.
func keptEXIF(first directory) directory {
	room := 48 << 10
	var kept func(directory, func(uint16) bool) directory
	kept = func(d directory, keeps func(uint16) bool) directory {
		copied := directory{order: d.order, fields: map[uint16]field{}}
		for _, tag := range slices.Sorted(maps.Keys(d.fields)) {
			f := d.fields[tag]
			if !keeps(tag) || (tag == tagDescription && describesLayout(f.values)) || entrySize+len(f.values) >= room {
				continue
			}
			room -= entrySize + len(f.values) + 1
			if inner := map[uint16]func(uint16) bool{tagEXIF: describesShot, tagInterop: namesColorSpace}[tag]; inner != nil {
				f = field{kind: typeLong, child: new(kept(d.at(d.number(tag)), inner))}
			}
			if f.child == nil || len(f.child.fields) > 0 {
				copied.fields[tag] = f
			}
		}
		return copied
	}
	return kept(first, describesPicture)
}

// exif returns the EXIF to write, with the resolution.
func (m Metadata) exif() directory {
	d := keptEXIF(exifTags(m.EXIF))
	if len(d.fields) > 0 {
		d.setDPI(m.DPI)
	}
	return d
}

// exifWithText adds the entries of Text that EXIF has a place for, for formats that have none of their own.
func (m Metadata) exifWithText() directory {
	const longest = 4 << 10
	d := m.exif()
	for keyword, tag := range map[string]uint16{
		"Author": tagArtist, "Copyright": tagCopyright, "Description": tagDescription,
	} {
		if text := m.Text[keyword]; text != "" && len(text) < longest && !d.has(tag) {
			d.setBytes(tag, typeASCII, []byte(text+"\x00"))
		}
	}
	return d
}
