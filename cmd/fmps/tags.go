package main

import (
	"encoding/binary"
	"io"
)

// The tags that matter here.
const compressionTag, photometricTag, orientationTag, profileTag = 259, 262, 274, 34675

// tags is the first directory of a TIFF, or of EXIF, which is laid out as one. Only what is asked for is
// decoded. imaging's own reader refuses a photograph for a fault in any tag, and editors leave many.
type tags struct {
	file    pictureFile
	order   binary.ByteOrder
	entries map[uint16][]byte // a tag, a type, a count, and the value or where it is
}

// tagsOf returns as many as can be read.
func tagsOf(file pictureFile) tags {
	t, header := tags{file, binary.LittleEndian, map[uint16][]byte{}}, make([]byte, 8)
	if _, _ = file.ReadAt(header, 0); header[0] == 'M' {
		t.order = binary.BigEndian
	}
	directory, count := io.NewSectionReader(file, int64(t.order.Uint32(header[4:])), file.size), uint16(0)
	for err := binary.Read(directory, t.order, &count); err == nil && count > 0; count-- {
		entry := make([]byte, 12)
		if _, err = io.ReadFull(directory, entry); err == nil {
			t.entries[t.order.Uint16(entry)] = entry
		}
	}
	return t
}

// number returns 0 for a missing tag.
func (t tags) number(tag uint16) int {
	const short = 3
	switch entry := t.entries[tag]; {
	case entry == nil:
		return 0
	case t.order.Uint16(entry[2:]) == short:
		return int(t.order.Uint16(entry[8:]))
	default:
		return int(t.order.Uint32(entry[8:]))
	}
}

func (t tags) bytes(tag uint16) ([]byte, error) {
	entry := t.entries[tag]
	if entry == nil {
		return nil, nil
	}
	return io.ReadAll(io.NewSectionReader(t.file, int64(t.order.Uint32(entry[8:])), int64(t.order.Uint32(entry[4:]))))
}
