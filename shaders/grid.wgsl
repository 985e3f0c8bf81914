// A large kernel runs as several dispatches. The last can have more workgroups than the kernel needs.
fn workgroup_index(id: vec3u) -> u32 {
  return FIRST_WORKGROUP + id.x;
}
