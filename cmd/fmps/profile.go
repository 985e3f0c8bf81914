package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// toSRGB applies an ICC profile, if there is one, as [imaging.Decode] does.
func toSRGB(picture image.Image, profile []byte) (image.Image, error) {
	if len(profile) == 0 {
		return picture, nil
	}
	parsed, err := icc.NewProfileReader(bytes.NewReader(profile)).ReadProfile()
	if err != nil {
		return nil, err
	}
	return imaging.ConvertToSRGB(parsed, imaging.Relative, true, picture)
}

// checkProfile refuses an ICC profile whose tags or curves are longer than it, since imaging would allocate all that they claim.
func checkProfile(profile []byte) error {
	const tableAt, entrySize = 132, 12
	size := int64(len(profile))
	number := func(at int64) int64 {
		if at+4 > size {
			return size
		}
		return int64(binary.BigEndian.Uint32(profile[at:]))
	}
	tableEnd := tableAt + entrySize*number(tableAt-4)
	for entry := int64(tableAt); entry < tableEnd; entry += entrySize {
		at, length := number(entry+4), number(entry+8)
		if at < tableEnd || at+length > size || (bytes.HasPrefix(profile[at:], []byte("curv")) && 2*number(at+8) > length) {
			return errors.New("a tag of the profile lies outside it")
		}
	}
	return nil
}
