// Convolution with channels last, forward and backward. A matrix product is the case of a 1x1
// kernel over one row of pixels, with one group for each matrix of the batch.
//
// Channels go in blocks of four. An invocation keeps a tile of PIXELS neighbours in one row by
// BLOCKS output blocks in registers, and handles TAPS neighbouring taps at once, so that each
// number it loads is used many times.
//
// A DEPTHWISE convolution has one group, in which each channel reads only itself. Its weights are a
// vec4f, so the same product below is taken lane by lane.
//
// A workgroup is ACROSS tiles of channels by DOWN tiles of pixels. Where a layer has too few tiles
// to occupy a GPU, it is SPLIT: SLICES invocations share a tile, and each sums some input blocks.
// A large layer may be STAGED: its workgroup loads DEPTH input blocks at a time for all its tiles.
//
// Supplied:
//   fn input(n: u32, y: u32, x: u32, group: u32, block: u32) -> vec4f
//   fn weights(ky: u32, kx: u32, in_block: u32, group: u32, out_block: u32) -> mat4x4f
//   fn finish(n: u32, y: u32, x: u32, group: u32, channel: u32, sums: vec4f)    the fused epilogue

struct Pixel { n: u32, y: u32, x: u32 }

// Spare invocations must reach the barriers too, so they repeat the last tile and store nothing.
fn first_pixel(spare_or_not: u32) -> Pixel {
  let tile = min(spare_or_not, PIXEL_TILES - 1u);
  return Pixel(tile / (ROW_TILES * OUT_HEIGHT), tile / ROW_TILES % OUT_HEIGHT, tile % ROW_TILES * PIXELS);
}

// Above or left of the picture a position wraps around, and so fails the same test as one beyond it.
fn padded_input(first: Pixel, ky: u32, kx: u32, i: u32, group: u32, block: u32) -> vec4f {
  let y = first.y * STRIDE_Y + ky * DILATION_Y - TOP;
  let x = first.x * STRIDE_X + kx * DILATION_X + i * SPACING - LEFT;
  var value = input(first.n, min(y, HEIGHT - 1u), min(x, WIDTH - 1u), group, block);
  #if PADDED
  // A branch here, as && would make, takes SwiftShader seconds to compile.
  value = select(vec4f(), value, (y < HEIGHT) & (x < WIDTH));
  #end
  return value;
}

#if SPLIT
var<workgroup> partials: array<array<vec4f, WORKGROUP>, TILE>;
#end

#if STAGED
// Neighbouring invocations read neighbouring elements of these.
var<workgroup> staged_pixels: array<array<array<vec4f, DOWN>, DEPTH>, SPAN>;
var<workgroup> staged_weights: array<array<array<vec4f, WORKGROUP_BLOCKS>, 4>, STAGED_TAPS>;

fn stage(local: u32, first_tile: u32, ky: u32, kx: u32, group: u32, first_in: u32, first_out: u32) {
  for (var i = local; i < DEPTH * SPAN * DOWN; i += WORKGROUP) {
    let column = i / DEPTH % SPAN;
    let down = i / (DEPTH * SPAN);
    staged_pixels[column][i % DEPTH][down] = padded_input(first_pixel(first_tile + down), ky, kx, column, group, first_in + i % DEPTH);
  }
  for (var i = local; i < STAGED_TAPS * WORKGROUP_BLOCKS; i += WORKGROUP) {
    let tap = i / WORKGROUP_BLOCKS;
    let out = i % WORKGROUP_BLOCKS;
    let w = weights(ky, kx + tap % TAPS, first_in + tap / TAPS, group, min(first_out + out, OUT_BLOCKS - 1u));
    staged_weights[tap][0][out] = w[0];
    staged_weights[tap][1][out] = w[1];
    staged_weights[tap][2][out] = w[2];
    staged_weights[tap][3][out] = w[3];
  }
}

fn staged_matrix(tap: u32, out: u32) -> mat4x4f {
  return mat4x4f(staged_weights[tap][0][out], staged_weights[tap][1][out], staged_weights[tap][2][out], staged_weights[tap][3][out]);
}
#end

// The workgroup is declared with one axis, since Mesa 22 runs invocations side by side only along x.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let workgroup = workgroup_index(id);
  let group = (workgroup / CHANNEL_WORKGROUPS) % GROUPS;
  let first_tile = workgroup / (CHANNEL_WORKGROUPS * GROUPS) * DOWN;
  let first_out = workgroup % CHANNEL_WORKGROUPS * WORKGROUP_BLOCKS;
  // With one invocation across, the weights' addresses are visibly the same for a whole workgroup.
  let across = local % ACROSS;
  let slice = local / ACROSS % SLICES;
  let down = local / (ACROSS * SLICES);
  let first = first_pixel(first_tile + down);

  #if SPLIT
  let first_in = slice;
  #else
  let first_in = 0u; // A barrier in the loop needs it to be visibly the same for all.
  #end
  var sums: array<vec4f, TILE>;
  for (var ky = 0u; ky < KERNEL_HEIGHT; ky++) {
    for (var kx = 0u; kx < KERNEL_WIDTH; kx += TAPS) {
      for (var block = first_in; block < IN_BLOCKS; block += SLICES) {
        #if STAGED
        if block % DEPTH == 0u {
          workgroupBarrier();
          stage(local, first_tile, ky, kx, group, block, first_out);
          workgroupBarrier();
        }
        #end
        var pixels: array<vec4f, SPAN>;
        #for $i in SPAN
        #if STAGED
        pixels[$i] = staged_pixels[$i][block % DEPTH][down];
        #else
        pixels[$i] = padded_input(first, ky, kx, $i, group, block + min(first_out + across, OUT_BLOCKS - 1u) * DEPTHWISE);
        #end
        #end
        #for $t in TAPS
        #for $b in BLOCKS
        {
          #if STAGED
          let w = staged_matrix(block % DEPTH * TAPS + $t, $b * ACROSS + across);
          #else
          let w = weights(ky, kx + $t, block, group, min(first_out + $b * ACROSS + across, OUT_BLOCKS - 1u));
          #end
          #for $p in PIXELS
          sums[$p * BLOCKS + $b] += w * pixels[$p * STRIDE_X / SPACING + $t];
          #end
        }
        #end
        #end
      }
    }
  }

  // A loop keeps the epilogue's code to one copy. It indexes a second array, so that the sums
  // themselves can stay in registers.
  #if SPLIT
  #for $i in TILE
  partials[$i][local] = sums[$i];
  #end
  workgroupBarrier();
  #else
  var tile: array<vec4f, TILE>;
  #for $i in TILE
  tile[$i] = sums[$i];
  #end
  #end
  for (var i = slice * LANES; i < TILE * 4u; i += SLICES * LANES) {
    #if SPLIT
    var total = vec4f();
    for (var other = 0u; other < SLICES; other++) {
      total += partials[i / 4u][(down * SLICES + other) * ACROSS + across];
    }
    #else
    let total = tile[i / 4u];
    #end
    let x = first.x + i / (BLOCKS * 4u);
    let channel = (first_out + i / 4u % BLOCKS * ACROSS + across) * 4u + i % 4u;
    if (first_tile + down < PIXEL_TILES) & (x < OUT_WIDTH) & (channel < OUT_CHANNELS) {
      finish(first.n, first.y, x, group, channel / LANES, total);
    }
  }
}
