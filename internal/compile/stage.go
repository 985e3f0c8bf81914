package compile

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// A stage says how often a value must be computed.
type stage int

const (
	atLoad   stage = iota // It depends on no input.
	whenHeld              // It depends only on held inputs.
	everyStep
)

// stagesOf takes every input to be changing if none is named.
func stagesOf(order []graph.Value, changing []string) map[graph.Value]stage {
	stages := make(map[graph.Value]stage, len(order))
	for _, v := range order {
		stages[v] = atLoad
		if v.Op() == graph.OpInput {
			stages[v] = whenHeld
			if len(changing) == 0 || slices.Contains(changing, v.Attrs().Name) {
				stages[v] = everyStep
			}
		}
		for _, arg := range v.Args() {
			stages[v] = max(stages[v], stages[arg])
		}
	}
	return stages
}
