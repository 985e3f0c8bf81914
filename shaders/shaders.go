// Package shaders holds the WGSL kernels. Each is a template: the compiler supplies its upper-case
// constants, its buffers, and the functions that hold the fused expressions.
//
// WGSL cannot ask for a loop to be unrolled, and a tile stays in registers only if its loops are.
// So the templates have two directives, each on a line of its own and closed by #end:
//
//	#for $i in COUNT    repeats its lines, with $i replaced by 0u, 1u, ...
//	#if FLAG            keeps its lines if the constant is not zero, and otherwise any after #else
package shaders

import (
	"cmp"
	_ "embed" // for the sources below
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Template is the text of a .wgsl file.
type Template string

// The kernels, and the functions that they share.
var (
	//go:embed map.wgsl
	Map Template
	//go:embed rows.wgsl
	Rows Template
	//go:embed contract.wgsl
	Contract Template
	//go:embed grid.wgsl
	Grid Template
	//go:embed math.wgsl
	Math Template
	//go:embed builtins.wgsl
	Builtins Template
	//go:embed halves.wgsl
	Halves Template
)

// Constants are the sizes that specialise a template. They become WGSL constants of type u32, in
// which a negative number wraps around.
type Constants map[string]int

// Expand declares the constants, and carries out the templates' directives. Comments are dropped.
func Expand(constants Constants, templates ...Template) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		fmt.Fprintf(&out, "const %s = %du;\n", name, uint32(constants[name]))
	}
	for _, template := range templates {
		constants.expand(&out, slices.Collect(strings.Lines(string(template))))
	}
	return out.String()
}

func (c Constants) expand(out *strings.Builder, lines []string) {
	for len(lines) > 0 {
		line := strings.TrimSpace(lines[0])
		if !strings.HasPrefix(line, "#") {
			if line != "" && !strings.HasPrefix(line, "//") {
				out.WriteString(lines[0])
			}
			lines = lines[1:]
			continue
		}
		words := strings.Fields(line)
		otherwise, end := closingLines(lines)
		count, known := c[words[len(words)-1]]
		if !known {
			panic("shaders: no constant for the directive " + line)
		}
		switch {
		case words[0] == "#for":
			for i := range count {
				body, number := slices.Clone(lines[1:end]), fmt.Sprintf("%du", i)
				for j := range body {
					body[j] = strings.ReplaceAll(body[j], words[1], number)
				}
				c.expand(out, body)
			}
		case count != 0:
			c.expand(out, lines[1:otherwise])
		case otherwise < end:
			c.expand(out, lines[otherwise+1:end])
		}
		lines = lines[end+1:]
	}
}

// closingLines finds the #else and the #end of the directive on the first line. Without an #else, both are the #end.
func closingLines(lines []string) (otherwise, end int) {
	depth := 0
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch {
		case line == "#else" && depth == 1:
			otherwise = i
		case line == "#end":
			depth--
		case line != "#else" && strings.HasPrefix(line, "#"):
			depth++
		}
		if depth == 0 {
			return cmp.Or(otherwise, i), i
		}
	}
	panic("shaders: no #end for " + lines[0])
}
