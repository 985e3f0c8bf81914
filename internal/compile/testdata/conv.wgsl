const CHANNEL_WORKGROUPS = 1u;
const FIRST_WORKGROUP = 0u;
const GROUPS = 1u;
const HEIGHT = 16u;
const IN_BLOCKS = 3u;
const KERNEL_HEIGHT = 3u;
const KERNEL_WIDTH = 3u;
const LEFT = 1u;
const OUT_BLOCKS = 3u;
const OUT_CHANNELS = 12u;
const OUT_HEIGHT = 16u;
const OUT_WIDTH = 16u;
const PIXEL_TILES = 32u;
const ROW_TILES = 2u;
const TOP = 1u;
const WIDTH = 16u;
alias Value = vec4<f32>;
@group(0) @binding(0) var<storage, read> buffer0: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> buffer1: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> buffer2: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> buffer3: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> buffer4: array<vec4<f32>>;
const ACROSS = 3u;
const BLOCKS = 1u;
const DEPTH = 0u;
const DEPTHWISE = 0u;
const DILATION_X = 1u;
const DILATION_Y = 1u;
const DOWN = 8u;
const LANES = 4u;
const PADDED = 1u;
const PIXELS = 8u;
const SLICES = 3u;
const SPACING = 1u;
const SPAN = 10u;
const SPLIT = 1u;
const STAGED = 0u;
const STAGED_TAPS = 0u;
const STRIDE_X = 1u;
const STRIDE_Y = 1u;
const TAPS = 3u;
const TILE = 8u;
const WORKGROUP = 72u;
const WORKGROUP_BLOCKS = 3u;
fn workgroup_index(id: vec3u) -> u32 {
  return FIRST_WORKGROUP + id.x;
}
struct Pixel { n: u32, y: u32, x: u32 }
fn first_pixel(spare_or_not: u32) -> Pixel {
  let tile = min(spare_or_not, PIXEL_TILES - 1u);
  return Pixel(tile / (ROW_TILES * OUT_HEIGHT), tile / ROW_TILES % OUT_HEIGHT, tile % ROW_TILES * PIXELS);
}
fn padded_input(first: Pixel, ky: u32, kx: u32, i: u32, group: u32, block: u32) -> vec4f {
  let y = first.y * STRIDE_Y + ky * DILATION_Y - TOP;
  let x = first.x * STRIDE_X + kx * DILATION_X + i * SPACING - LEFT;
  var value = input(first.n, min(y, HEIGHT - 1u), min(x, WIDTH - 1u), group, block);
  value = select(vec4f(), value, (y < HEIGHT) & (x < WIDTH));
  return value;
}
var<workgroup> partials: array<array<vec4f, WORKGROUP>, TILE>;
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let workgroup = workgroup_index(id);
  let group = (workgroup / CHANNEL_WORKGROUPS) % GROUPS;
  let first_tile = workgroup / (CHANNEL_WORKGROUPS * GROUPS) * DOWN;
  let first_out = workgroup % CHANNEL_WORKGROUPS * WORKGROUP_BLOCKS;
  let across = local % ACROSS;
  let slice = local / ACROSS % SLICES;
  let down = local / (ACROSS * SLICES);
  let first = first_pixel(first_tile + down);
  let first_in = slice;
  var sums: array<vec4f, TILE>;
  for (var ky = 0u; ky < KERNEL_HEIGHT; ky++) {
    for (var kx = 0u; kx < KERNEL_WIDTH; kx += TAPS) {
      for (var block = first_in; block < IN_BLOCKS; block += SLICES) {
        var pixels: array<vec4f, SPAN>;
        pixels[0u] = padded_input(first, ky, kx, 0u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[1u] = padded_input(first, ky, kx, 1u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[2u] = padded_input(first, ky, kx, 2u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[3u] = padded_input(first, ky, kx, 3u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[4u] = padded_input(first, ky, kx, 4u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[5u] = padded_input(first, ky, kx, 5u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[6u] = padded_input(first, ky, kx, 6u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[7u] = padded_input(first, ky, kx, 7u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[8u] = padded_input(first, ky, kx, 8u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        pixels[9u] = padded_input(first, ky, kx, 9u, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        {
          let w = weights(ky, kx + 0u, block, group, min(first_out + 0u * ACROSS + across, OUT_BLOCKS - 1u));
          sums[0u * BLOCKS + 0u] += w * pixels[0u * STRIDE_X / SPACING + 0u];
          sums[1u * BLOCKS + 0u] += w * pixels[1u * STRIDE_X / SPACING + 0u];
          sums[2u * BLOCKS + 0u] += w * pixels[2u * STRIDE_X / SPACING + 0u];
          sums[3u * BLOCKS + 0u] += w * pixels[3u * STRIDE_X / SPACING + 0u];
          sums[4u * BLOCKS + 0u] += w * pixels[4u * STRIDE_X / SPACING + 0u];
          sums[5u * BLOCKS + 0u] += w * pixels[5u * STRIDE_X / SPACING + 0u];
          sums[6u * BLOCKS + 0u] += w * pixels[6u * STRIDE_X / SPACING + 0u];
          sums[7u * BLOCKS + 0u] += w * pixels[7u * STRIDE_X / SPACING + 0u];
        }
        {
          let w = weights(ky, kx + 1u, block, group, min(first_out + 0u * ACROSS + across, OUT_BLOCKS - 1u));
          sums[0u * BLOCKS + 0u] += w * pixels[0u * STRIDE_X / SPACING + 1u];
          sums[1u * BLOCKS + 0u] += w * pixels[1u * STRIDE_X / SPACING + 1u];
          sums[2u * BLOCKS + 0u] += w * pixels[2u * STRIDE_X / SPACING + 1u];
          sums[3u * BLOCKS + 0u] += w * pixels[3u * STRIDE_X / SPACING + 1u];
          sums[4u * BLOCKS + 0u] += w * pixels[4u * STRIDE_X / SPACING + 1u];
          sums[5u * BLOCKS + 0u] += w * pixels[5u * STRIDE_X / SPACING + 1u];
          sums[6u * BLOCKS + 0u] += w * pixels[6u * STRIDE_X / SPACING + 1u];
          sums[7u * BLOCKS + 0u] += w * pixels[7u * STRIDE_X / SPACING + 1u];
        }
        {
          let w = weights(ky, kx + 2u, block, group, min(first_out + 0u * ACROSS + across, OUT_BLOCKS - 1u));
          sums[0u * BLOCKS + 0u] += w * pixels[0u * STRIDE_X / SPACING + 2u];
          sums[1u * BLOCKS + 0u] += w * pixels[1u * STRIDE_X / SPACING + 2u];
          sums[2u * BLOCKS + 0u] += w * pixels[2u * STRIDE_X / SPACING + 2u];
          sums[3u * BLOCKS + 0u] += w * pixels[3u * STRIDE_X / SPACING + 2u];
          sums[4u * BLOCKS + 0u] += w * pixels[4u * STRIDE_X / SPACING + 2u];
          sums[5u * BLOCKS + 0u] += w * pixels[5u * STRIDE_X / SPACING + 2u];
          sums[6u * BLOCKS + 0u] += w * pixels[6u * STRIDE_X / SPACING + 2u];
          sums[7u * BLOCKS + 0u] += w * pixels[7u * STRIDE_X / SPACING + 2u];
        }
      }
    }
  }
  partials[0u][local] = sums[0u];
  partials[1u][local] = sums[1u];
  partials[2u][local] = sums[2u];
  partials[3u][local] = sums[3u];
  partials[4u][local] = sums[4u];
  partials[5u][local] = sums[5u];
  partials[6u][local] = sums[6u];
  partials[7u][local] = sums[7u];
  workgroupBarrier();
  for (var i = slice * LANES; i < TILE * 4u; i += SLICES * LANES) {
    var total = vec4f();
    for (var other = 0u; other < SLICES; other++) {
      total += partials[i / 4u][(down * SLICES + other) * ACROSS + across];
    }
    let x = first.x + i / (BLOCKS * 4u);
    let channel = (first_out + i / 4u % BLOCKS * ACROSS + across) * 4u + i % 4u;
    if (first_tile + down < PIXEL_TILES) & (x < OUT_WIDTH) & (channel < OUT_CHANNELS) {
      finish(first.n, first.y, x, group, channel / LANES, total);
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
