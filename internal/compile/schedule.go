package compile

// This file holds the choices that affect only speed.
//
// A software adapter has a few cores and pays dearly for each load and barrier, so it gets large
// tiles in registers alone. A GPU needs tens of thousands of invocations to hide its memory's
// delays, so there the sums of a small layer are split. The GPU's numbers were tuned on an H100.

const (
	// busyInvocations is about how many it takes to occupy a GPU.
	busyInvocations = 1 << 15
	// workgroupVectors is how many fit in the workgroup memory that WebGPU grants by default.
	workgroupVectors = 16384 / 16
)

// A Tile is one invocation's share of a contraction, and how a workgroup arranges such shares.
type Tile struct {
	Pixels int // along a row
	Blocks int // of four output channels
	Across int // invocations along the channels
	Down   int // invocations along the pixels
	Slices int // invocations that share one sum
	Depth  int // input blocks that are staged in workgroup memory at a time, or 0. It divides them all.
}

func (t Tile) invocations() int { return t.Across * t.Down * t.Slices }

func scheduleTile(c contraction, target Target) Tile {
	switch {
	case target.Tile != nil:
		return *target.Tile
	case target.Software:
		return softwareTile(c, target)
	default:
		return gpuTile(c)
	}
}

// softwareTile is large where that pays for compiling it, which takes time in proportion to its size.
func softwareTile(c contraction, target Target) Tile {
	pixels, blocks := 8, 2
	switch {
	case c.depthwise:
		blocks = 1 // Its blocks share no loads.
	// A gradient with respect to a kernel has few pixels, which leaves room for more blocks.
	case c.shape[2] < 4 && c.weights.Dim(0) > 4:
		blocks = 4
	case !target.SwiftShader: // Mesa keeps a tile in the CPU's registers, and no more would fit.
	case c.taps() > 1:
		pixels = 16
	case c.shape[2] >= 128 && c.inBlocks() >= 12:
		pixels, blocks = 32, 4
	}
	t := Tile{Pixels: evenShare(c.shape[2], pixels), Blocks: evenShare(c.outBlocks(), blocks), Slices: 1}
	t.Down = min(c.pixelTiles(t), 8)
	t.Across = min(ceilDiv(c.outBlocks(), t.Blocks), 8/t.Down)
	return t
}

// longestRow returns the most terms that one workgroup reduces. Longer sums would leave most of a
// GPU idle, and Mesa 22 silently stops an invocation after 65,535 loop iterations.
func longestRow(target Target) int {
	if target.Software {
		return 1 << 16
	}
	return 1 << 15
}

func gpuTile(c contraction) Tile {
	t := Tile{Pixels: evenShare(c.shape[2], 4), Blocks: 1, Slices: 1}
	if c.taps() > 1 && !c.depthwise {
		t.Pixels = evenShare(c.shape[2], 8)
	}
	tiles := c.pixelTiles(t) * c.outBlocks() * c.shape[3]
	if tiles < busyInvocations || c.depthwise {
		t.Slices = evenShare(c.inBlocks(), min(ceilDiv(3*busyInvocations/2, tiles), 32))
		t.Across = evenShare(c.outBlocks(), min(128/t.Slices, 8))
		t.Down = min(c.pixelTiles(t), ceilDiv(64, t.Across*t.Slices))
		return t
	}

	if tiles >= 4*busyInvocations && c.outBlocks()%2 == 0 {
		t.Blocks = 2
	}
	t.Across = evenShare(ceilDiv(c.outBlocks(), t.Blocks), 8)
	t.Down = min(c.pixelTiles(t), 128/t.Across)
	_, span := c.span(t)
	for _, depth := range []int{2, 4} {
		if c.inBlocks()%depth == 0 && depth*(span*t.Down+4*c.taps()*t.Across*t.Blocks) <= workgroupVectors {
			t.Depth = depth
		}
	}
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
	for threads < mostThreads &&
		(steps > threads*longestLoop || (rows*threads < busy && steps >= 2*threads*shortestLoop)) {
		threads *= 2
	}
	return threads, min(max(workgroup/threads, 1), rows)
}
