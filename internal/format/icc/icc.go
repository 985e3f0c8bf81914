// Package icc converts colours to sRGB by an ICC profile (ICC.1), and writes simple profiles.
//
// Tables are read where they lie in the profile, so no size that a profile claims is ever allocated.
package icc

import (
	"encoding/binary"
	"math"
)

// A Space is the kind of numbers that a profile describes.
type Space string

// The spaces of pictures.
const (
	Grey Space = "GRAY"
	RGB  Space = "RGB "
	CMYK Space = "CMYK"
)

const headerSize, tagEntrySize = 128, 12

// SpaceOf returns "" for what is no profile.
func SpaceOf(profile []byte) Space {
	if len(profile) < headerSize+4 || string(profile[36:40]) != "acsp" {
		return ""
	}
	return Space(profile[16:20])
}

// A Color has up to four channels, each from 0 to 1.
type Color [4]float32

// A Transform converts one colour. A grey profile's converts each of three channels alike.
type Transform func(Color) Color

// ToSRGB clips the colours that lie outside sRGB. It returns nil for a profile that is sRGB's, and for one
// that cannot be used, which viewers take for sRGB too.
func ToSRGB(data []byte) Transform {
	var toLinear Transform
	switch p := profile(data); SpaceOf(data) {
	case Grey:
		toLinear = p.greyToLinear()
	case RGB:
		toLinear = p.rgbToLinear()
	case CMYK:
		toLinear = p.tableToLinear(4)
	}
	if toLinear == nil {
		return nil
	}
	encode := tabulate(srgbFromLinear)
	transform := func(c Color) Color {
		c = toLinear(c)
		return Color{encode.at(c[0]), encode.at(c[1]), encode.at(c[2])}
	}
	if isIdentity(transform) {
		return nil
	}
	return transform
}

// isIdentity allows for the rounding in the many versions of sRGB's profile.
func isIdentity(transform Transform) bool {
	const tolerance = 1.0 / 255
	for _, c := range []Color{{.05, .05, .05}, {.2, .2, .2}, {.5, .5, .5}, {.8, .3, .3}, {.3, .8, .3}, {.3, .3, .8}} {
		for i, level := range transform(c) {
			if math.Abs(float64(level-c[i])) > tolerance {
				return false
			}
		}
	}
	return true
}

type profile []byte

// tag returns a cursor that has failed if the tag is missing.
func (p profile) tag(signature string) *cursor {
	table := &cursor{rest: p[headerSize:]}
	for count := table.uint32(); count > 0 && !table.failed; count-- {
		name, offset, _ := string(table.take(4)), table.uint32(), table.uint32()
		if name == signature {
			return (&cursor{rest: p}).from(offset)
		}
	}
	return &cursor{failed: true}
}

// connectsInLab reports whether the profile connection space is CIELAB, and not XYZ.
func (p profile) connectsInLab() bool { return string(p[20:24]) == "Lab " }

func (p profile) greyToLinear() Transform {
	tag := p.tag("kTRC")
	tone := tag.curve()
	if tag.failed {
		return nil
	}
	if p.connectsInLab() {
		lightness := tone
		tone = tabulate(func(x float64) float64 { return float64(labToXYZ(100*lightness.at(float32(x)), 0, 0)[1]) })
	}
	return tone.ofEach
}

func (p profile) rgbToLinear() Transform {
	if table := p.tableToLinear(3); table != nil {
		return table
	}
	var toXYZ matrix
	var tones [3]curve
	for i, channel := range []string{"r", "g", "b"} {
		primary, tone := p.tag(channel+"XYZ").from(8), p.tag(channel+"TRC")
		for row := range toXYZ {
			toXYZ[row][i] = float32(primary.fixed())
		}
		tones[i] = tone.curve()
		if primary.failed || tone.failed {
			return nil
		}
	}
	toSRGB := xyzToSRGB.times(toXYZ)
	return func(c Color) Color {
		return toSRGB.apply(Color{tones[0].at(c[0]), tones[1].at(c[1]), tones[2].at(c[2])})
	}
}

// A cursor reads big-endian numbers. Past its end it fails, and from then on gives zeros.
type cursor struct {
	rest   []byte
	failed bool
}

// take returns nil if fewer bytes are left.
func (c *cursor) take(size int) (taken []byte) {
	if size < 0 || size > len(c.rest) {
		c.rest, c.failed = nil, true
		return nil
	}
	taken, c.rest = c.rest[:size], c.rest[size:]
	return taken
}

// from returns another cursor, so many bytes further on.
func (c *cursor) from(offset int) *cursor {
	other := *c
	other.take(offset)
	return &other
}

func (c *cursor) number(size int) int {
	var padded [4]byte
	copy(padded[4-size:], c.take(size))
	return int(binary.BigEndian.Uint32(padded[:]))
}

func (c *cursor) uint32() int { return c.number(4) }

// fixed reads an s15Fixed16Number.
func (c *cursor) fixed() float64 { return float64(int32(c.uint32())) / (1 << 16) }
