alias Value = vec4<f32>;
@group(0) @binding(0) var<storage, read> buffer0: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> buffer1: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> buffer2: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> buffer3: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> buffer4: array<vec4<f32>>;
const ACROSS = 3u;
const BATCH = 1u;
const BLOCKS = 1u;
const CHANNEL_WORKGROUPS = 1u;
const DEPTHWISE = 0u;
const DILATION_X = 1u;
const DILATION_Y = 1u;
const DOWN = 21u;
const GRID_WIDTH = 13u;
const GROUPS = 1u;
const HEIGHT = 16u;
const IN_BLOCKS = 3u;
const KERNEL_HEIGHT = 3u;
const KERNEL_WIDTH = 3u;
const LANES = 4u;
const LEFT = 1u;
const OUT_BLOCKS = 3u;
const OUT_CHANNELS = 12u;
const OUT_HEIGHT = 16u;
const OUT_WIDTH = 16u;
const PADDED = 1u;
const PIXELS = 1u;
const ROW_TILES = 16u;
const SPACING = 1u;
const SPAN = 3u;
const STRIDE_X = 1u;
const STRIDE_Y = 1u;
const TAPS = 3u;
const TILE = 1u;
const TOP = 1u;
const WIDTH = 16u;
const WORKGROUP = 63u;
fn workgroup_index(id: vec3u) -> u32 {
  return id.y * GRID_WIDTH + id.x;
}
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let workgroup = workgroup_index(id);
  let group = (workgroup / CHANNEL_WORKGROUPS) % GROUPS;
  let pixel_tile = workgroup / (CHANNEL_WORKGROUPS * GROUPS) * DOWN + local / ACROSS;
  let first_block = (workgroup % CHANNEL_WORKGROUPS * ACROSS + local % ACROSS) * BLOCKS;
  let first_x = pixel_tile % ROW_TILES * PIXELS;
  let y = pixel_tile / ROW_TILES % OUT_HEIGHT;
  let n = pixel_tile / (ROW_TILES * OUT_HEIGHT);
  if n >= BATCH {
    return;
  }
  let own_block = min(first_block, OUT_BLOCKS - 1u);
  var sums: array<vec4f, TILE>;
  for (var ky = 0u; ky < KERNEL_HEIGHT; ky++) {
    let row = y * STRIDE_Y + ky * DILATION_Y - TOP;
    for (var kx = 0u; kx < KERNEL_WIDTH; kx += TAPS) {
      let left = first_x * STRIDE_X + kx * DILATION_X - LEFT;
      var columns: array<u32, SPAN>;
      var inside: array<bool, SPAN>;
      columns[0u] = min(left + 0u * SPACING, WIDTH - 1u);
      inside[0u] = (row < HEIGHT) & (left + 0u * SPACING < WIDTH);
      columns[1u] = min(left + 1u * SPACING, WIDTH - 1u);
      inside[1u] = (row < HEIGHT) & (left + 1u * SPACING < WIDTH);
      columns[2u] = min(left + 2u * SPACING, WIDTH - 1u);
      inside[2u] = (row < HEIGHT) & (left + 2u * SPACING < WIDTH);
      for (var block = 0u; block < IN_BLOCKS; block++) {
        var pixels: array<vec4f, SPAN>;
        pixels[0u] = input(n, min(row, HEIGHT - 1u), columns[0u], group, block + own_block * DEPTHWISE);
        pixels[0u] = select(vec4f(), pixels[0u], inside[0u]);
        pixels[1u] = input(n, min(row, HEIGHT - 1u), columns[1u], group, block + own_block * DEPTHWISE);
        pixels[1u] = select(vec4f(), pixels[1u], inside[1u]);
        pixels[2u] = input(n, min(row, HEIGHT - 1u), columns[2u], group, block + own_block * DEPTHWISE);
        pixels[2u] = select(vec4f(), pixels[2u], inside[2u]);
        {
          let w = weights(ky, kx + 0u, block, group, min(first_block + 0u, OUT_BLOCKS - 1u));
          sums[0u * BLOCKS + 0u] += w * pixels[0u * STRIDE_X / SPACING + 0u];
        }
        {
          let w = weights(ky, kx + 1u, block, group, min(first_block + 0u, OUT_BLOCKS - 1u));
          sums[0u * BLOCKS + 0u] += w * pixels[0u * STRIDE_X / SPACING + 1u];
        }
        {
          let w = weights(ky, kx + 2u, block, group, min(first_block + 0u, OUT_BLOCKS - 1u));
          sums[0u * BLOCKS + 0u] += w * pixels[0u * STRIDE_X / SPACING + 2u];
        }
      }
    }
  }
  var tile: array<vec4f, TILE>;
  tile[0u] = sums[0u];
  for (var i = 0u; i < TILE * 4u; i += LANES) {
    let x = first_x + i / (BLOCKS * 4u);
    let channel = first_block * 4u + i % (BLOCKS * 4u);
    if (x < OUT_WIDTH) & (channel < OUT_CHANNELS) {
      finish(n, y, x, group, channel / LANES, tile[i / 4u]);
    }
  }
}
fn widen_f16(words: vec2<u32>) -> vec4f {
  return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}
fn widen_bf16(words: vec2<u32>) -> vec4f {
  return bitcast<vec4f>(vec4<u32>(words.x << 16u, words.x & 0xffff0000u, words.y << 16u, words.y & 0xffff0000u));
}
fn input(n: u32, y: u32, x: u32, group: u32, block: u32) -> vec4f {
  let v1 = buffer0[y * 48u + x * 3u + block];
  return v1;
}
fn weights(ky: u32, kx: u32, in_block: u32, group: u32, out_block: u32) -> mat4x4f {
  let v1 = buffer1[ky * 108u + kx * 36u + in_block * 12u + out_block];
  let v2 = buffer1[ky * 108u + kx * 36u + in_block * 12u + out_block + 3u];
  let v3 = buffer1[ky * 108u + kx * 36u + in_block * 12u + out_block + 6u];
  let v4 = buffer1[ky * 108u + kx * 36u + in_block * 12u + out_block + 9u];
  return mat4x4f(v1, v2, v3, v4);
}
fn finish(n: u32, y: u32, x: u32, group: u32, channel: u32, sums: vec4f) {
  let v1 = buffer2[y * 48u + x * 3u + channel];
  let v2 = widen_f16(buffer3[channel]);
  let v3 = sums + v2;
  let v4 = v1 + v3;
  buffer4[y * 48u + x * 3u + channel] = v4;
}
