// Weights of 16 bits stay packed on the GPU, two to a word. These need no shader-f16 feature.

fn widen_f16(words: vec2<u32>) -> vec4f {
  return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

// A bfloat16 is the upper half of a float32.
fn widen_bf16(words: vec2<u32>) -> vec4f {
  return bitcast<vec4f>(vec4<u32>(words.x << 16u, words.x & 0xffff0000u, words.y << 16u, words.y & 0xffff0000u));
}
