package onnx

import (
	"fmt"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// A few bytes of a file can ask for any amount of memory or time. These limits are checked before either is spent.
const (
	mostNodes       = 100_000 // and as many initializers
	longestList     = 10_000  // of a node's or a graph's inputs or outputs, or of sizes or axes
	highestRank     = 16
	mostWeightBytes = 32 << 30
	// longestTable is the most entries in a table of positions that an operator makes for one axis.
	longestTable = 1 << 20
	// mostHostBytes is for all that the host holds of a file, and again for the graph that is made of it.
	mostHostBytes = 256 << 20
	// mostHostWork is for the arithmetic on shapes and positions, as [interp.Work] counts it.
	mostHostWork = 1 << 26
)

// About how many bytes the host takes to hold a field of the file, a number and a primitive.
const fieldBytes, numberBytes, primitiveBytes = 64, 16, 256

func overLimit(what string, count, most int) error {
	if count > most {
		return fmt.Errorf("it has more than the limit of %d %s", most, what)
	}
	return nil
}

// checkCount is for the sizes in an expression.
func checkCount(what string, count, most int) {
	if err := overLimit(what, count, most); err != nil {
		graph.Refuse("%w", err)
	}
}

// limit ends the reading of a file that has too many of something.
func (d *decoder) limit(what string, count, most int) { d.fail(overLimit(what, count, most)) }

func checkTable(sizes ...int) {
	entries := 1.0
	for _, n := range sizes {
		entries *= float64(n)
		if n < 0 || entries > longestTable {
			graph.Refuse("an axis of size %v is out of range; the limit is %d positions", sizes, longestTable)
		}
	}
}

// hold reports whether the host has room for so many more bytes of the file.
func (d *decoder) hold(bytes int64) bool {
	d.held += bytes
	if d.held > mostHostBytes {
		d.fail(fmt.Errorf("all but its weights must fit in %d MiB of memory, "+
			"and weights must be floats of 16 or 32 bits in raw data", mostHostBytes>>20))
	}
	return d.err == nil
}

// A ledger counts what one application of a model has cost.
type ledger struct {
	counted     map[graph.Value]bool
	bytes, work int
}

func newLedger(inputs []graph.Value) *ledger {
	l := &ledger{counted: map[graph.Value]bool{}}
	for _, input := range inputs {
		l.counted[input], l.counted[input.Unshaped()] = true, true
	}
	return l
}

// count adds the primitives that a node has made for one of its results.
func (l *ledger) count(result graph.Value) {
	checkCount("axes", result.Rank(), highestRank)
	for pending := []graph.Value{result}; len(pending) > 0; {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !l.counted[v] {
			l.counted[v], pending = true, append(pending, v.Args()...)
			l.bytes += primitiveBytes + numberBytes*len(v.Attrs().Data)
		}
	}
	if l.bytes > mostHostBytes {
		graph.Refuse("the graph up to here takes more than the limit of %d MiB of memory", mostHostBytes>>20)
	}
}

// evaluate works a value out on the host, unless that would take too long.
func (l *ledger) evaluate(v graph.Value, known interp.Inputs) ([]float64, error) {
	work, err := interp.Work(v, known)
	if err != nil {
		return nil, err
	}
	if work > mostHostWork-l.work {
		return nil, fmt.Errorf("working it out takes more than the limit of %d operations", mostHostWork)
	}
	l.work += work
	return interp.Run(v, known)
}
