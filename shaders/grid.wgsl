// A dispatch may have only 65,535 workgroups along each axis, so they are laid out in rows of
// GRID_WIDTH. The last row can hold more than the kernel needs.
fn workgroup_index(id: vec3u) -> u32 {
  return id.y * GRID_WIDTH + id.x;
}
