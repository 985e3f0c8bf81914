// Elementwise work. Each invocation computes one Value of every result: four neighbouring
// elements where the size allows it, and otherwise one.
//
// Supplied: fn compute(i: u32)

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let i = workgroup_index(id) * WORKGROUP + local;
  if i < COUNT {
    compute(i);
  }
}
