package graph

import "github.com/fmps/fmps/internal/filter"

// A Border says which of n positions stands in for position p, which may lie outside them.
type Border func(p, n int) int

// Edge repeats the outermost position.
func Edge(p, n int) int { return min(max(p, 0), n-1) }

// Wrap continues from the other end.
func Wrap(p, n int) int { return filter.Wrap(p, n) }

// Reflect mirrors about the outermost position, so that -1 reads 1.
func Reflect(p, n int) int { return filter.Reflect(p, n) }

// Mirror mirrors and repeats the outermost position, so that -1 reads 0.
func Mirror(p, n int) int { return filter.Mirror(p, n) }

// Extend lengthens an axis on both sides, with the positions that a border gives.
func (v Value) Extend(axis, before, after int, border Border) Value {
	if before == 0 && after == 0 {
		return v
	}
	n := v.Dim(axis)
	if n == 0 || min(before, after) < 0 {
		Refuse("extend: cannot add %d and %d positions to %d", before, after, n)
	}
	checkTable(before + n + after)
	positions := make([]int, before+n+after)
	for p := range positions {
		positions[p] = border(p-before, n)
	}
	return v.Gather(axis, Const(positions, len(positions)))
}
