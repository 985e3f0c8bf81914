package graph

import (
	"maps"
	"slices"
)

func DifferentiableOps() []Op { return slices.Collect(maps.Keys(rules)) }
