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
// Supplied:
//   fn input(n: u32, y: u32, x: u32, group: u32, block: u32) -> vec4f
//   fn weights(ky: u32, kx: u32, in_block: u32, group: u32, out_block: u32) -> mat4x4f
//   fn finish(n: u32, y: u32, x: u32, group: u32, channel: u32, sums: vec4f)    the fused epilogue

// A workgroup is ACROSS tiles of channels by DOWN tiles of pixels. It is declared with one axis,
// since Mesa 22 runs invocations side by side only along x.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let workgroup = workgroup_index(id);
  let group = (workgroup / CHANNEL_WORKGROUPS) % GROUPS;
  let pixel_tile = workgroup / (CHANNEL_WORKGROUPS * GROUPS) * DOWN + local / ACROSS;
  // With one invocation across, the weights' addresses are visibly the same for a whole workgroup.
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
    // Above or left of the picture these wrap around, and so fail the same test as beyond it.
    let row = y * STRIDE_Y + ky * DILATION_Y - TOP;
    for (var kx = 0u; kx < KERNEL_WIDTH; kx += TAPS) {
      let left = first_x * STRIDE_X + kx * DILATION_X - LEFT;
      var columns: array<u32, SPAN>;
      var inside: array<bool, SPAN>;
      #for $i in SPAN
      columns[$i] = min(left + $i * SPACING, WIDTH - 1u);
      // A branch here, as && would make, takes SwiftShader seconds to compile.
      inside[$i] = (row < HEIGHT) & (left + $i * SPACING < WIDTH);
      #end

      for (var block = 0u; block < IN_BLOCKS; block++) {
        var pixels: array<vec4f, SPAN>;
        #for $i in SPAN
        pixels[$i] = input(n, min(row, HEIGHT - 1u), columns[$i], group, block + own_block * DEPTHWISE);
        #if PADDED
        pixels[$i] = select(vec4f(), pixels[$i], inside[$i]);
        #end
        #end
        #for $t in TAPS
        #for $b in BLOCKS
        {
          let w = weights(ky, kx + $t, block, group, min(first_block + $b, OUT_BLOCKS - 1u));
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
  var tile: array<vec4f, TILE>;
  #for $i in TILE
  tile[$i] = sums[$i];
  #end
  for (var i = 0u; i < TILE * 4u; i += LANES) {
    let x = first_x + i / (BLOCKS * 4u);
    let channel = first_block * 4u + i % (BLOCKS * 4u);
    if (x < OUT_WIDTH) & (channel < OUT_CHANNELS) {
      finish(n, y, x, group, channel / LANES, tile[i / 4u]);
    }
  }
}
