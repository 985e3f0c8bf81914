package imagefile

import (
	"bytes"
	"image"
	"io"
	"iter"
	"slices"

	"github.com/fmps/fmps/internal/format/icc"
)

// A box is the contents of one of ISO/IEC 14496-12's, read from its start. Past its end it gives zeros.
type box []byte

func (b *box) take(size int) []byte {
	size = min(max(size, 0), len(*b))
	taken := (*b)[:size]
	*b = (*b)[size:]
	return taken
}

func (b *box) number(size int) (n int) {
	for _, digit := range b.take(size) {
		n = n<<8 | int(digit)
	}
	return n
}

// version reads the head of a full box.
func (b *box) version() (version, flags int) { return b.number(1), b.number(3) }

// id reads an item's number, or a count of items.
func (b *box) id(wide bool) int {
	if wide {
		return b.number(4)
	}
	return b.number(2)
}

// children yields each box's type and contents. One that is cut short has the type "".
func (b box) children() iter.Seq2[string, box] {
	return func(yield func(string, box) bool) {
		for rest := b; len(rest) >= 8; {
			size, kind := rest.number(4)-8, string(rest.take(4))
			switch size + 8 {
			case 0:
				size = len(rest)
			case 1:
				size = rest.number(8) - 16
			}
			if size < 0 || size > len(rest) {
				kind = ""
			}
			if !yield(kind, rest.take(size)) {
				return
			}
		}
	}
}

func (b box) child(wanted string) box {
	for kind, contents := range b.children() {
		if kind == wanted {
			return contents
		}
	}
	return nil
}

// A heifReader reads what ISO/IEC 23008-12 says of a file's primary image.
type heifReader struct {
	Page
	file, meta box
	primary    int
}

func parseHEIF(data []byte) ([]Page, error) {
	r := heifReader{Page: Page{Format: HEIF}, file: data, meta: box(data).child("meta")}
	brands := r.file.child("ftyp")
	listed := func(brand string) bool { return bytes.Contains(brands, []byte(brand)) }
	if !slices.ContainsFunc([]string{"mif1", "heic", "heix", "avif"}, listed) {
		return nil, ErrFormat
	}
	if r.meta == nil || r.file.child("mdat") == nil && r.file.child("") != nil {
		return nil, damaged(io.ErrUnexpectedEOF)
	}
	r.meta.version()
	primary := r.meta.child("pitm")
	version, _ := primary.version()
	r.primary = primary.id(version > 0)
	r.readProperties()
	r.readMetadata()
	r.pixels = func() (image.Image, error) { return decodeHEIF(data) }
	return []Page{r.Page}, nil
}

func (r *heifReader) readProperties() {
	var kinds []string
	var properties []box
	for kind, property := range r.meta.child("iprp").child("ipco").children() {
		kinds, properties = append(kinds, kind), append(properties, property)
	}
	associations := r.meta.child("iprp").child("ipma")
	version, flags := associations.version()
	width := 1 + flags&1
	for associations.number(4); len(associations) > 0; {
		item := associations.id(version > 0)
		for range associations.number(1) {
			// The top bit says whether the property is essential.
			if i := associations.number(width)&(1<<(8*width-1)-1) - 1; item == r.primary && i >= 0 && i < len(kinds) {
				r.readProperty(kinds[i], properties[i])
			}
		}
	}
}

func (r *heifReader) readProperty(kind string, property box) {
	if kind == "colr" {
		kind = string(property.take(4))
	} else {
		property.version()
	}
	switch kind {
	case "ispe":
		r.Size = image.Pt(property.number(4), property.number(4))
	case "pixi":
		r.stored.Grey, r.Deep = property.number(1) == 1, property.number(1) > 8
	case "prof", "rICC":
		r.stored.Profile, r.stored.PNGColor = property, nil
	case "nclx":
		primaries, transfer := property.number(2), property.number(2)
		if icc.SpaceOf(r.stored.Profile) == "" {
			const rgb, fullRange = 0, 1
			r.stored.PNGColor = map[string][]byte{"cICP": {byte(primaries), byte(transfer), rgb, fullRange}}
		}
	}
}

func (r *heifReader) readMetadata() {
	// Few viewers read cICP, so it is given as a profile too. For sRGB, neither is needed.
	if r.stored.PNGColor != nil {
		r.stored.Profile = r.stored.profile()
		if r.stored.Profile == nil {
			r.stored.PNGColor = nil
		}
	}
	entries, described := r.meta.child("iinf"), r.describingItems()
	version, _ := entries.version()
	entries.id(version > 0)
	var exif, xmp int
	for _, entry := range entries.children() {
		version, _ := entry.version()
		item, _, kind := entry.id(version > 2), entry.number(2), string(entry.take(4))
		if kind == "Exif" && described[item] {
			exif = item
		} else if kind == "mime" && described[item] && bytes.Contains(entry, []byte("application/rdf+xml")) {
			xmp = item
		}
	}
	block := r.item(exif)
	block.take(block.number(4)) // the way to its TIFF header
	r.tags, r.stored.XMP = exifTags(block), r.item(xmp)
	delete(r.tags.fields, tagOrientation) // The image's own properties turn it, and the decoder follows them.
}

// describingItems finds the metadata of the primary image. Depth and gain maps have their own.
func (r *heifReader) describingItems() map[int]bool {
	items, references := map[int]bool{}, r.meta.child("iref")
	version, _ := references.version()
	for kind, reference := range references.children() {
		from, _ := reference.id(version > 0), reference.number(2)
		for kind == "cdsc" && len(reference) > 0 {
			items[from] = reference.id(version > 0) == r.primary || items[from]
		}
	}
	return items
}

// item returns the data of an item that lies in one piece.
func (r *heifReader) item(wanted int) box {
	locations := r.meta.child("iloc")
	version, _ := locations.version()
	sizes := locations.number(2)
	offsetSize, lengthSize, baseSize, indexSize := sizes>>12, sizes>>8&15, sizes>>4&15, sizes&15*min(version, 1)
	for locations.id(version > 1); len(locations) > 0; {
		item, method := locations.id(version > 1), locations.number(2*min(version, 1))&15
		_, base, count := locations.number(2), locations.number(baseSize), locations.number(2)
		extents := box(locations.take(count * (indexSize + offsetSize + lengthSize)))
		if item == wanted && count == 1 {
			data := r.file
			if method == 1 {
				data = r.meta.child("idat")
			}
			extents.take(indexSize)
			data.take(base + extents.number(offsetSize))
			return data.take(extents.number(lengthSize))
		}
	}
	return nil
}
