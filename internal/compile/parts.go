package compile

import (
	"fmt"
	"time"
)

// mostWorkgroups is WebGPU's default limit along one axis of a dispatch.
const mostWorkgroups = 65535

// LongestSubmit is the most [Dispatch.Time] to hand the GPU at once. Windows resets a GPU that is busy for 2 s.
const LongestSubmit = 500 * time.Millisecond

// Time returns about how long the dispatch would take on a weak integrated GPU, of 40 GFLOP/s and 4 GB/s.
func (d Dispatch) Time() time.Duration { return time.Duration(d.FLOPs/40 + d.Bytes/4) }

// parts cuts a shader into dispatches that each fit one submit. They differ only in their first workgroup.
func (sh shader) parts() []shader {
	fewest := ceilDiv(int(Dispatch{FLOPs: sh.flops, Bytes: sh.bytes}.Time()), int(LongestSubmit))
	each := evenShare(sh.workgroups, min(max(sh.workgroups/max(fewest, 1), 1), mostWorkgroups))
	parts := make([]shader, ceilDiv(sh.workgroups, each))
	if len(parts) == 1 {
		sh.sizes["FIRST_WORKGROUP"] = 0
		return []shader{sh}
	}
	sh.code += fmt.Sprintf("@group(0) @binding(%d) var<uniform> FIRST_WORKGROUP: u32;\n", len(sh.bindings))
	sh.workgroups, sh.flops, sh.bytes = each, sh.flops/len(parts), sh.bytes/len(parts)
	for i := range parts {
		parts[i] = sh
		parts[i].uniform = []uint32{uint32(i * each)}
	}
	return parts
}
