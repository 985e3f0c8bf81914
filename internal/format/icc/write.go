package icc

import (
	"encoding/binary"
	"math"
	"slices"
)

// New writes a version 2 display profile, for [Grey] or [RGB] numbers.
func New(space Space, primaries Chromaticities, transfer Transfer) []byte {
	const name, toneSamples = "FMPS picture\x00", 1024
	tone := appendUint32([]byte("curv\x00\x00\x00\x00"), toneSamples)
	for i := range toneSamples {
		light := transfer(float64(i) / (toneSamples - 1))
		tone = binary.BigEndian.AppendUint16(tone, uint16(math.Round(math.MaxUint16*min(light, 1))))
	}
	type tag struct {
		signature string
		data      []byte
	}
	// A description ends with empty Unicode and ScriptCode versions.
	description := slices.Concat(appendUint32([]byte("desc\x00\x00\x00\x00"), len(name)), []byte(name), make([]byte, 78))
	tags := []tag{{"desc", description}, {"cprt", []byte("text\x00\x00\x00\x00No copyright\x00")}, {"wtpt", xyzType(d50)}}
	if space == Grey {
		tags = append(tags, tag{"kTRC", tone})
	} else {
		m := primaries.toXYZ()
		for i, channel := range []string{"r", "g", "b"} {
			tags = append(tags, tag{channel + "XYZ", xyzType(Color{m[0][i], m[1][i], m[2][i]})}, tag{channel + "TRC", tone})
		}
	}

	head, body := appendUint32(make([]byte, headerSize), len(tags)), []byte{}
	for _, t := range tags {
		head = appendUint32(append(head, t.signature...), headerSize+4+tagEntrySize*len(tags)+len(body), len(t.data))
		body = slices.Concat(body, t.data, make([]byte, -len(t.data)&3))
	}
	binary.BigEndian.PutUint32(head, uint32(len(head)+len(body)))
	copy(head[8:], "\x02\x10\x00\x00mntr"+space+"XYZ \x07\xd0\x00\x01\x00\x01") // version 2.1, dated 2000-01-01
	copy(head[36:], "acsp")
	copy(head[68:], xyzType(d50)[8:])
	return append(head, body...)
}

func xyzType(c Color) []byte {
	fixed := func(x float32) int { return int(math.Round(float64(x) * (1 << 16))) }
	return appendUint32([]byte("XYZ \x00\x00\x00\x00"), fixed(c[0]), fixed(c[1]), fixed(c[2]))
}

func appendUint32(data []byte, numbers ...int) []byte {
	for _, n := range numbers {
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	return data
}
