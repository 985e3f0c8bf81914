package main

import (
	"encoding/binary"
	"io"
	"slices"
)

// A chunk is a part of a PNG or a WebP file, with its header.
type chunk struct {
	kind     string
	at, size int64
}

// chunks refuses a chunk that is longer than the file, for which imaging would allocate all that it claims.
// Other formats have none.
func (f pictureFile) chunks(format string) (all []chunk, err error) {
	head, end := make([]byte, 8), f.size
	if _, err := f.ReadAt(head, 0); err != nil {
		return nil, err
	}
	switch format {
	case "png":
		all = []chunk{{"signature", 0, 8}}
	case "webp":
		all, end = []chunk{{"RIFF", 0, 12}}, min(end, 8+int64(binary.LittleEndian.Uint32(head[4:])))
	default:
		return nil, nil
	}
	for c := all[0]; c.at+c.size < end && c.kind != "IEND"; all = append(all, c) {
		c.at += c.size
		if _, err := f.ReadAt(head, c.at); err != nil {
			return nil, err
		}
		if format == "png" { // a length, a kind, the data and a checksum
			c.kind, c.size = string(head[4:]), 12+int64(binary.BigEndian.Uint32(head))
		} else { // a kind, a length, and the data padded to be even
			c.kind, c.size = string(head[:4]), 8+(int64(binary.LittleEndian.Uint32(head[4:]))+1)&^1
		}
		if c.at+c.size > f.size+1 { // Some writers leave out the last padding.
			return nil, io.ErrUnexpectedEOF
		}
	}
	return all, nil
}

// without reads the chunks that are of none of those kinds.
func (f pictureFile) without(chunks []chunk, kinds ...string) io.Reader {
	var kept []io.Reader
	for _, c := range chunks {
		if !slices.Contains(kinds, c.kind) {
			kept = append(kept, io.NewSectionReader(f, c.at, c.size))
		}
	}
	return io.MultiReader(kept...)
}
