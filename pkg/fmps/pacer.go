package fmps

import (
	"slices"
	"time"
)

// queuedTime is how much work to keep queued. It must outlast Firefox's 100 ms timer for
// read-backs, and it is what a cancelled run leaves the GPU to finish.
const queuedTime = 150 * time.Millisecond

// A pacer decides how many steps to keep queued on the GPU, from how fast they have been finishing.
type pacer struct{ finished []time.Time }

func (p *pacer) tick() {
	now := time.Now()
	p.finished = append(slices.DeleteFunc(p.finished, func(t time.Time) bool { return now.Sub(t) > queuedTime }), now)
}

func (p *pacer) depth() int {
	const deepest = 32
	return min(max(len(p.finished), 1)+1, deepest)
}
