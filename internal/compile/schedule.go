package compile

// This file holds the choices that affect only speed.
//
// A software adapter has a few cores and pays dearly for each load, so it gets the largest tiles.
// A GPU needs thousands of invocations to be busy, so its tiles shrink until there are enough.

// busyInvocations is about how many it takes to occupy a GPU.
const busyInvocations = 1 << 13

// A tile is one invocation's share of a contraction, and how a workgroup arranges such shares.
type tile struct {
	pixels int // along a row
	blocks int // of four output channels
	taps   int // of a kernel's row, handled together
	across int // invocations along the channels
	down   int // invocations along the pixels
}

func scheduleTile(c contraction, target Target) tile {
	width, outBlocks := c.shape[2], ceilDiv(c.shape[4], 4)
	t, mostBlocks := tile{taps: 1}, 2
	if c.depthwise {
		mostBlocks = 1 // Its blocks share no loads.
	}
	if taps := c.weights.Dim(1); (taps <= 4 || (c.depthwise && taps <= 8)) && c.window.Dilation[1] == 1 && c.window.Stride[1] < taps {
		t.taps = taps // Neighbouring windows overlap, so they can share their loads.
	}
	pixelTiles := func() int { return c.shape[0] * c.shape[1] * ceilDiv(width, t.pixels) }
	channelTiles := func() int { return ceilDiv(outBlocks, t.blocks) }

	if target.Software {
		t.pixels, t.blocks = evenShare(width, 8), evenShare(outBlocks, mostBlocks)
		t.down = min(pixelTiles(), 8)
		t.across = min(channelTiles(), 8/t.down)
		return t
	}
	t.pixels, t.blocks = evenShare(width, 4), evenShare(outBlocks, mostBlocks)
	for pixelTiles()*channelTiles()*c.shape[3] < busyInvocations && t.pixels*t.blocks > 1 {
		if t.blocks > 1 {
			t.blocks = 1
		} else {
			t.pixels = ceilDiv(t.pixels, 2)
		}
	}
	t.across = evenShare(channelTiles(), max(16, 64/pixelTiles()))
	t.down = min(pixelTiles(), 64/t.across)
	return t
}

// evenShare returns the size of the fewest equal parts of n that are no larger than most.
func evenShare(n, most int) int { return ceilDiv(n, ceilDiv(n, most)) }

// scheduleRows returns how many invocations share a row, and how many rows share a workgroup.
func scheduleRows(rows, steps int, target Target) (threads, together int) {
	const longestLoop = 1 << 10
	workgroup, mostThreads, busy, shortestLoop := 64, 256, busyInvocations, 4
	if target.Software {
		workgroup, mostThreads, busy, shortestLoop = 8, 32, 16, 64 // Barriers are slow there.
	}
	threads = 1
	for threads < mostThreads && (steps > threads*longestLoop || (rows*threads < busy && steps >= 2*threads*shortestLoop)) {
		threads *= 2
	}
	return threads, min(max(workgroup/threads, 1), rows)
}
