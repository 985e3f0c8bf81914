package compile

import (
	"maps"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/pkg/graph"
)

// Work is counted in arithmetic instructions or loads for one element.
const (
	cheapWork = 24  // the most that is recomputed for each reader
	mostWork  = 200 // the most in one expression, which bounds a shader's size
)

// storage divides a graph's values into those that a kernel computes once, and those that are
// inlined into each of their readers. Reshapes change nothing in memory, so from here on a value
// stands for all its reshapings.
type storage struct {
	order    []graph.Value // without reshapes
	outputs  []graph.Value
	stages   map[graph.Value]stage
	stored   map[graph.Value]bool
	packings map[graph.Value]*Packing // the stored values that are read from a weight's file
}

func chooseStored(outputs []graph.Value, changing []string, target Target) *storage {
	order := graph.Sort(outputs...)
	s := &storage{stages: stagesOf(order, changing), stored: map[graph.Value]bool{}, packings: map[graph.Value]*Packing{}}
	if target.skips("hoist") {
		for v := range s.stages {
			s.stages[v] = everyStep
		}
	}
	s.order = slices.DeleteFunc(order, func(v graph.Value) bool { return v.Op() == graph.OpReshape })
	for _, v := range outputs {
		s.outputs = append(s.outputs, v.Unshaped())
		s.stored[v.Unshaped()] = true
	}
	for _, v := range s.order {
		s.storeWhatIsNeeded(v)
		if target.skips("inline") && v.Op().Kind() == graph.Elementwise {
			s.stored[v] = true
		}
	}
	reused := s.findReused()
	s.storeEpilogues(reused)
	for settled := false; !settled; {
		settled = s.storeWhatIsCostly(reused, target.StorageBuffers-1)
	}
	for _, v := range s.order {
		if s.stored[v] {
			s.packings[v] = packingOf(v, target)
		}
	}
	return s
}

// uploaded reports whether a stored value comes from the host, and not from a kernel.
func (s *storage) uploaded(v graph.Value) bool {
	return v.Op().Kind() == graph.Leaf || s.packings[v] != nil
}

// operands returns v's distinct arguments, without their reshapes.
func operands(v graph.Value) []graph.Value {
	var result []graph.Value
	for _, arg := range v.Args() {
		arg = arg.Unshaped()
		if !slices.Contains(result, arg) {
			result = append(result, arg)
		}
	}
	return result
}

// isLiteral reports whether v is a number that a shader can spell out.
func isLiteral(v graph.Value) bool {
	return v.Op() == graph.OpConst && v.Size() == 1 && math.Abs(v.Attrs().Data[0]) <= math.MaxFloat32
}

// underStrides returns the value beneath any views that only change strides.
func underStrides(v graph.Value) graph.Value {
	for v.Op().Kind() == graph.View && v.Op() != graph.OpPad && v.Op() != graph.OpGather {
		v = v.Arg(0)
	}
	return v
}

func (s *storage) storeWhatIsNeeded(v graph.Value) {
	kind := v.Op().Kind()
	if kind != graph.Elementwise && kind != graph.View && !isLiteral(v) {
		s.stored[v] = true
	}
	if v.Op() == graph.OpEqual && underStrides(v.Arg(1)).Op() == graph.OpLargest {
		s.storeExactly(v.Arg(0))
	}
	for _, arg := range operands(v) {
		switch {
		case v.Op() == graph.OpMatMul && s.stages[arg] > atLoad && underStrides(arg).Op() != graph.OpWeight &&
			!isLiteral(underStrides(arg)):
			s.stored[underStrides(arg)] = true // Attention's heads are read where they lie.
		case kind == graph.Contraction:
			s.stored[arg] = true // It is read many times over, so it lies just as the kernel wants it.
		case s.stages[arg] < s.stages[v] && !isLiteral(underStrides(arg)):
			s.stored[underStrides(arg)] = true // It is computed once, and not at every step.
		}
	}
}

// storeExactly is for numbers that are searched for their own maximum. Computed again in another
// kernel, they might round differently, and then none would equal it.
func (s *storage) storeExactly(v graph.Value) {
	for v.Op().Kind() == graph.View {
		v = v.Arg(0)
	}
	s.stored[v] = s.stored[v] || !isLiteral(v)
}

// findReused returns the values whose elements are read more than once.
func (s *storage) findReused() map[graph.Value]bool {
	read, reused := map[graph.Value]bool{}, map[graph.Value]bool{}
	for _, v := range s.outputs {
		read[v] = true
	}
	for _, v := range slices.Backward(s.order) {
		repeats := v.Op() == graph.OpBroadcast || v.Op() == graph.OpGather ||
			(v.Op().Kind() == graph.View && reused[v] && !s.stored[v])
		for _, arg := range operands(v) {
			reused[arg] = reused[arg] || read[arg] || repeats
			read[arg] = true
		}
	}
	return reused
}

// storeEpilogues stores the end of each elementwise chain that alone reads a reduction or a
// contraction, such as a bias. That is free: the same kernel stores it in place of the raw sums.
func (s *storage) storeEpilogues(reused map[graph.Value]bool) {
	chained := map[graph.Value]bool{}
	for _, v := range s.order {
		switch v.Op().Kind() {
		case graph.Reduction, graph.Contraction:
			chained[v] = true
		case graph.Elementwise:
			chained[v] = slices.ContainsFunc(operands(v), func(arg graph.Value) bool { return chained[arg] && !reused[arg] })
			s.stored[v] = s.stored[v] || (chained[v] && reused[v])
		case graph.View:
			source := v.Arg(0).Unshaped()
			s.stored[source] = s.stored[source] || chained[source]
		default:
		}
	}
}

// storeWhatIsCostly stores values that are not worth recomputing, and cuts expressions that are too
// large for a kernel. It reports whether it made no cut, since one outdates the costs before it.
func (s *storage) storeWhatIsCostly(reused map[graph.Value]bool, mostReads int) (settled bool) {
	settled = true
	costs := map[graph.Value]cost{}
	for _, v := range s.order {
		c := costOf(v, costs)
		for len(c.reads) > mostReads || c.total() > mostWork {
			heaviest := slices.MaxFunc(operands(v), func(a, b graph.Value) int { return costs[a].total() - costs[b].total() })
			s.stored[heaviest], costs[heaviest], settled = true, loadCost(heaviest), false
			c = costOf(v, costs)
		}
		if v.Op().Kind() == graph.Elementwise && reused[v] && !c.cheapFor(v) {
			s.stored[v] = true
		}
		costs[v] = c
		if s.stored[v] {
			costs[v] = loadCost(v)
		}
	}
	return settled
}

// cost is what inlining a value brings into a kernel.
type cost struct {
	reads map[graph.Value]bool
	work  map[graph.Value]int // by value, so that a shared subexpression counts once
}

func loadCost(v graph.Value) cost {
	return cost{map[graph.Value]bool{v: true}, map[graph.Value]int{v: 1}}
}

func costOf(v graph.Value, costs map[graph.Value]cost) cost {
	c := cost{map[graph.Value]bool{}, map[graph.Value]int{}}
	for _, arg := range operands(v) {
		maps.Copy(c.reads, costs[arg].reads)
		maps.Copy(c.work, costs[arg].work)
	}
	if v.Op().Kind() != graph.View {
		c.work[v] = ir.Formulas[v.Op()].Work
		return c
	}
	// A view reads other elements than its siblings do, so it shares no work with them. It may
	// also have to read each of a vector's four lanes by itself.
	work := c.total()
	if v.Op() == graph.OpGather {
		work = 4 * work
	} else if v.Op() != graph.OpBroadcast {
		work++
	}
	return cost{c.reads, map[graph.Value]int{v: work}}
}

func (c cost) total() int {
	total := 0
	for _, work := range c.work {
		total += work
	}
	return total
}

// cheapFor reports whether recomputing v moves no more memory than loading it would.
func (c cost) cheapFor(v graph.Value) bool {
	large := 0
	for read := range c.reads {
		if read.Size() >= v.Size() {
			large++
		}
	}
	return large <= 1 && c.total() <= cheapWork
}
