package compile

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// reduceGroupsLast is for a group norm whose groups are no whole number of vectors. It reduces each channel first,
// four at a time, and then the few channels of each group. A GPU gains nothing, since its lanes are scalar anyway.
func reduceGroupsLast(outputs []graph.Value, target Target) []graph.Value {
	const fewestPixels = 16
	if target.CPU == nil {
		return outputs
	}
	return graph.Rewrite(outputs, func(v graph.Value) graph.Value {
		if v.Op().Kind() != graph.Reduction {
			return v
		}
		x := v.Arg(0)
		spans := patternOf(x.Shape(), v.Shape())
		if len(spans) < 3 || !spans[len(spans)-1].reduced {
			return v
		}
		pixels, groups, channels := spans[len(spans)-3].size, spans[len(spans)-2].size, spans[len(spans)-1].size
		if channels%4 == 0 || groups*channels%4 != 0 || pixels < fewestPixels {
			return v
		}
		outer := slices.DeleteFunc(slices.Clone(v.Attrs().Axes), func(axis int) bool {
			return x.Shape()[axis:].Size() <= channels
		})
		return x.Reduce(v.Op(), outer...).Reduce(v.Op(), v.Attrs().Axes[len(outer):]...)
	})
}
