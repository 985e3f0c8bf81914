package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// shareShaders gives one source to the shaders that differ only in their sizes, such as the same
// layer at each level of a U-Net. They read those sizes from a uniform buffer.
//
// It is for the parts of one kernel, and for SwiftShader, on which a convolution takes as long to compile
// as to run twenty times. Other adapters cache their shaders, and run faster with constant sizes.
func shareShaders(shaders []shader) {
	outlines, groups := make([]outline, len(shaders)), map[string][]int{}
	for i, sh := range shaders {
		outlines[i] = outlineOf(sh)
		groups[outlines[i].text] = append(groups[outlines[i].text], i)
	}
	for text, members := range groups {
		// A column has one place's number for each member. Equal columns share a slot.
		var columns [][]uint32
		fills := make([]any, len(outlines[members[0]].numbers))
		for place := range fills {
			column := make([]uint32, len(members))
			for m, i := range members {
				column[m] = outlines[i].numbers[place]
			}
			if slices.Min(column) == slices.Max(column) {
				fills[place] = fmt.Sprintf("%du", column[0])
				continue
			}
			slot := slices.IndexFunc(columns, func(other []uint32) bool { return slices.Equal(other, column) })
			if slot < 0 {
				slot, columns = len(columns), append(columns, column)
			}
			fills[place] = fmt.Sprintf("sizes[%d][%d]", slot/4, slot%4)
		}
		if len(columns) == 0 {
			continue
		}
		source := fmt.Sprintf("@group(0) @binding(%d) var<uniform> sizes: array<vec4<u32>, %d>;\n",
			len(shaders[members[0]].bindings), ceilDiv(len(columns), 4)) + fmt.Sprintf(text, fills...)
		for m, i := range members {
			shaders[i].shared, shaders[i].uniform = source, nil
			for _, column := range columns {
				shaders[i].uniform = append(shaders[i].uniform, column[m])
			}
		}
	}
}

// An outline is a shader's source as a format, with a %s for each number that may be left to run time.
type outline struct {
	text    string
	numbers []uint32
}

// outlineOf takes out the template's sizes, and every unsigned number of the supplied functions.
func outlineOf(sh shader) outline {
	var o outline
	var text strings.Builder
	add := func(source string, numberOf func(word string) (uint32, bool)) {
		source = strings.ReplaceAll(source, "%", "%%")
		copied := 0
		for end := 0; end < len(source); end++ {
			start := end
			for end < len(source) && inWord(source[end]) {
				end++
			}
			if end == start || source[start] > 'Z' { // Constants and numbers start below the lower case.
				continue
			}
			if number, ok := numberOf(source[start:end]); ok {
				text.WriteString(source[copied:start] + "%s")
				copied, o.numbers = end, append(o.numbers, number)
			}
		}
		text.WriteString(source[copied:])
	}
	add(sh.template, func(word string) (uint32, bool) {
		size, ok := sh.sizes[word]
		return uint32(size), ok
	})
	add(sh.functions, func(word string) (uint32, bool) {
		if !strings.HasSuffix(word, "u") {
			return 0, false
		}
		number, err := strconv.ParseUint(word[:len(word)-1], 10, 32)
		return uint32(number), err == nil
	})
	o.text = text.String()
	return o
}

func inWord(r byte) bool {
	return r == '_' || (r >= '0' && r <= '9') || (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z')
}
