package device

import (
	"slices"
	"time"
)

// queuedTime is how much work to keep queued. It must outlast Firefox's 100 ms timer for read-backs. It is also what a
// cancelled run leaves the device to finish.
const queuedTime = 150 * time.Millisecond

// A Pacer decides how many steps to keep queued on the device, from how fast they have been finishing.
type Pacer struct{ finished []time.Time }

// Tick notes that a step has finished.
func (p *Pacer) Tick() {
	now := time.Now()
	p.finished = slices.DeleteFunc(p.finished, func(t time.Time) bool { return now.Sub(t) > queuedTime })
	p.finished = append(p.finished, now)
}

// Depth returns how many steps should be queued now.
func (p *Pacer) Depth() int {
	const deepest = 32
	return min(max(len(p.finished), 1)+1, deepest)
}
