package compile

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// mostMembers bounds a kernel's code, and the work that its later phases repeat.
const mostMembers = 16

// A kernel is the stored values that one dispatch computes. It has one contraction, or reductions
// over the same rows, or neither; its other members are elementwise.
type kernel struct {
	*fuser
	place   int
	members []graph.Value // each after those that it reads
	size    int           // of the members that have one value for each element
	rows    pattern       // nil without reductions
}

// A pattern groups a tensor's elements into rows: it is the shape with its neighbouring axes
// merged, wherever both are reduced or both are kept.
type pattern []span

type span struct {
	size    int
	reduced bool
}

// patternOf compares a shape with the same one after a reduction, or before a broadcast.
func patternOf(full, reduced graph.Shape) pattern {
	var p pattern
	for axis, n := range full {
		s := span{n, reduced[axis] != n}
		if last := len(p) - 1; last >= 0 && p[last].reduced == s.reduced {
			p[last].size *= n
		} else if n > 1 {
			p = append(p, s)
		}
	}
	return p
}

// count returns the length of a row, or with reduced false, the number of rows.
func (p pattern) count(reduced bool) int {
	count := 1
	for _, s := range p {
		if s.reduced == reduced {
			count *= s.size
		}
	}
	return count
}

// access says which element of a value an invocation needs.
type access int

const (
	ownElement access = iota
	ownRow
	elsewhere
)

type fuser struct {
	*storage
	kernelOf map[graph.Value]*kernel
	reads    map[graph.Value][]graph.Value // the stored values that each stored value is computed from
	readers  map[graph.Value][]graph.Value
}

// fuse groups the stored values into kernels, in the order that they run. Each value joins the
// last kernel that it depends on, if it can. So it never runs before anything that it reads.
func fuse(s *storage, target Target) []*kernel {
	f := &fuser{s, map[graph.Value]*kernel{}, map[graph.Value][]graph.Value{}, map[graph.Value][]graph.Value{}}
	computed := slices.DeleteFunc(slices.Clone(s.order), func(v graph.Value) bool { return !s.stored[v] || s.uploaded(v) })
	for _, v := range computed {
		f.walk(v, ownElement, nil, func(read graph.Value, _ access) {
			if !slices.Contains(f.reads[v], read) {
				f.reads[v], f.readers[read] = append(f.reads[v], read), append(f.readers[read], v)
			}
		})
	}

	var kernels []*kernel
	for _, v := range computed {
		candidates := []*kernel{f.lastProducer(v)}
		if last := len(kernels) - 1; v.Op().Kind() == graph.Reduction && last >= 0 && kernels[last].rows != nil {
			candidates = append(candidates, kernels[last]) // Sibling sums share one pass.
		}
		i := slices.IndexFunc(candidates, func(k *kernel) bool { return k != nil && k.accepts(v, target) })
		if i >= 0 {
			candidates[i].add(v)
			continue
		}
		k := &kernel{fuser: f, place: len(kernels), size: v.Size()}
		k.add(v)
		kernels = append(kernels, k)
	}
	return kernels
}

func (f *fuser) lastProducer(v graph.Value) *kernel {
	var last *kernel
	for _, read := range f.reads[v] {
		if k := f.kernelOf[read]; k != nil && (last == nil || k.place > last.place) {
			last = k
		}
	}
	return last
}

// walk visits the stored values that v's expression reads, and says which of their elements.
func (f *fuser) walk(v graph.Value, start access, rows pattern, visit func(graph.Value, access)) {
	type state struct {
		graph.Value
		access
	}
	seen := map[state]bool{}
	var descend func(v graph.Value, a access)
	descend = func(v graph.Value, a access) {
		if v.Op() == graph.OpBroadcast && a == ownElement && slices.Equal(patternOf(v.Shape(), v.Arg(0).Shape()), rows) {
			a = ownRow
		} else if v.Op().Kind() == graph.View {
			a = elsewhere
		}
		for _, arg := range operands(v) {
			if seen[state{arg, a}] {
				continue
			}
			seen[state{arg, a}] = true
			if f.stored[arg] {
				visit(arg, a)
			} else {
				descend(arg, a)
			}
		}
	}
	descend(v, start)
}

func (k *kernel) add(v graph.Value) {
	k.members, k.kernelOf[v] = append(k.members, v), k
	if v.Op().Kind() == graph.Reduction {
		k.size, k.rows = v.Arg(0).Size(), patternOf(v.Arg(0).Shape(), v.Shape())
	}
}

func (k *kernel) contracts() bool { return k.members[0].Op().Kind() == graph.Contraction }

// holds says which element of a member an invocation has at hand.
func (k *kernel) holds(member graph.Value) access {
	if member.Size() == k.size {
		return ownElement
	}
	return ownRow
}

// accepts reports whether v can join: it must need only those elements of the other members that
// its own invocation has, and the kernel must stay within the device's buffers.
func (k *kernel) accepts(v graph.Value, target Target) bool {
	if v.Op().Kind() == graph.Contraction || len(k.members) == mostMembers || k.stages[v] != k.stages[k.members[0]] ||
		target.skips("fuse") {
		return false
	}
	rows, start := k.rows, k.holds(v)
	if v.Op().Kind() == graph.Reduction {
		rows, start = patternOf(v.Arg(0).Shape(), v.Shape()), ownElement
		if k.contracts() || v.Arg(0).Size() != k.size || (k.rows != nil && !slices.Equal(rows, k.rows)) {
			return false
		}
	} else if start == ownRow && (rows == nil || v.Size() != rows.count(false)) {
		return false
	}
	aligned := true
	k.walk(v, start, rows, func(read graph.Value, a access) {
		aligned = aligned && (k.kernelOf[read] != k || k.holds(read) == a)
	})
	return aligned && k.buffers(append(slices.Clone(k.members), v)) <= target.StorageBuffers
}

// buffers counts what a kernel of these members binds.
func (f *fuser) buffers(members []graph.Value) int {
	bound := map[graph.Value]bool{}
	for _, v := range members {
		for _, read := range f.reads[v] {
			if !slices.Contains(members, read) {
				bound[read] = true
			}
		}
		if f.escapes(v, members) {
			bound[v] = true
		}
	}
	return len(bound)
}

// escapes reports whether anything outside the members needs v. If not, v never reaches memory.
func (f *fuser) escapes(v graph.Value, members []graph.Value) bool {
	return slices.Contains(f.outputs, v) ||
		slices.ContainsFunc(f.readers[v], func(reader graph.Value) bool { return !slices.Contains(members, reader) })
}
