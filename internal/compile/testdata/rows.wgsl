const FIRST_WORKGROUP = 0u;
const ROWS = 2u;
const STEPS = 1536u;
alias Value = f32;
alias Bits = u32;
@group(0) @binding(0) var<storage, read> buffer0: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> buffer1: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> buffer2: array<f32>;
const FOLD_LANES = 0u;
const LARGEST_0u = 0u;
const LARGEST_1u = 0u;
const PHASES = 2u;
const ROWS_PER_WORKGROUP = 1u;
const ROW_STRIDE = 256u;
const SHARED = 1u;
const STORES_ELEMENTS = 1u;
const TERMS_0u = 1u;
const TERMS_1u = 2u;
const THREADS = 256u;
const THREAD_STRIDE = 1u;
const WORKGROUP = 256u;
fn workgroup_index(id: vec3u) -> u32 {
  return FIRST_WORKGROUP + id.x;
}
fn combine(largest: u32, a: Value, b: Value) -> Value {
  return select(a + b, max(a, b), largest != 0u);
}
var<workgroup> partials: array<Value, WORKGROUP>;
fn across_threads(largest: u32, partial: Value, local: u32, thread: u32) -> Value {
  workgroupBarrier();
  partials[local] = partial;
  for (var reach = THREADS / 2u; reach > 0u; reach >>= 1u) {
    workgroupBarrier();
    if thread < reach {
      partials[local] = combine(largest, partials[local], partials[local + reach * THREAD_STRIDE]);
    }
  }
  workgroupBarrier();
  return partials[local - thread * THREAD_STRIDE];
}
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let thread = (local / THREAD_STRIDE) % THREADS;
  let slot = workgroup_index(id) * ROWS_PER_WORKGROUP + (local / ROW_STRIDE) % ROWS_PER_WORKGROUP;
  let row = min(slot, ROWS - 1u);
  {
    var totals: array<Value, TERMS_0u>;
    for (var i = thread; i < STEPS; i += THREADS) {
      let terms = terms_0u(row, i);
      totals[0u] = select(combine(LARGEST_0u, totals[0u], terms[0u]), terms[0u], i < THREADS);
    }
    totals[0u] = across_threads(LARGEST_0u, totals[0u], local, thread);
    settle_0u(row, totals);
  }
  {
    var totals: array<Value, TERMS_1u>;
    for (var i = thread; i < STEPS; i += THREADS) {
      let terms = terms_1u(row, i);
      totals[0u] = select(combine(LARGEST_1u, totals[0u], terms[0u]), terms[0u], i < THREADS);
      totals[1u] = select(combine(LARGEST_1u, totals[1u], terms[1u]), terms[1u], i < THREADS);
    }
    totals[0u] = across_threads(LARGEST_1u, totals[0u], local, thread);
    totals[1u] = across_threads(LARGEST_1u, totals[1u], local, thread);
    settle_1u(row, totals);
  }
  if slot < ROWS {
    if thread == 0u {
      store_row(row);
    }
    for (var i = thread; i < STEPS; i += THREADS) {
      store_element(row, i);
    }
  }
}
fn sigmoid(x: Value) -> Value {
  return 1.0 / (1.0 + exp(select(-x, Value(80.0), x < Value(-80.0))));
}
fn bounded_tanh(x: Value) -> Value {
  return select(tanh(x), sign(x), abs(x) > Value(10.0));
}
fn error_function(x: Value) -> Value {
  let t = 1.0 / (1.0 + 0.3275911 * abs(x));
  let series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return sign(x) * (1.0 - series * exp(-x * x));
}
fn not_a_number(x: Value) -> Value {
  return bitcast<Value>(bitcast<Bits>(x) | Bits(0x7fc00000u));
}
fn signed_pow(base: Value, exponent: Value) -> Value {
  let magnitude = select(pow(abs(base), exponent), Value(0.0), (base == Value(0.0)) & (exponent > Value(0.0)));
  let signed_result = select(magnitude, -magnitude, (base < Value(0.0)) & (fract(exponent * 0.5) == Value(0.5)));
  let is_complex = (base < Value(0.0)) & (floor(exponent) != exponent);
  return select(select(signed_result, not_a_number(base), is_complex), Value(1.0), exponent == Value(0.0));
}
fn exact_remainder(a: Value, b: Value) -> Value {
  let a_bits = bitcast<Bits>(abs(a));
  let b_bits = bitcast<Bits>(abs(b));
  let a_exponent = max(a_bits >> Bits(23u), Bits(1u));
  let b_exponent = max(b_bits >> Bits(23u), Bits(1u));
  let divisor = b_bits - ((b_exponent - 1u) << Bits(23u));
  let gap = a_exponent - b_exponent;
  var rest = a_bits - ((a_exponent - 1u) << Bits(23u));
  rest = (rest << min(gap, Bits(8u))) % divisor;
  rest = (rest << (clamp(gap, Bits(8u), Bits(16u)) - 8u)) % divisor;
  rest = (rest << (clamp(gap, Bits(16u), Bits(24u)) - 16u)) % divisor;
  rest = (rest << (clamp(gap, Bits(24u), Bits(32u)) - 24u)) % divisor;
  let remainder = sign(a) * (Value(rest) / 8388608.0) * bitcast<Value>(b_exponent << Bits(23u));
  let is_unknown = (gap > Bits(32u)) | (a_exponent == Bits(255u)) | (divisor == Bits(0u));
  return select(select(remainder, not_a_number(a), is_unknown), a, abs(a) < abs(b));
}
fn round_off_bits(x: Value, count: u32) -> Value {
  let bits = bitcast<Bits>(x);
  let odd = (bits >> Bits(count)) & Bits(1u);
  let rounded = ((bits + odd + ((1u << (count - 1u)) - 1u)) >> Bits(count)) << Bits(count);
  let is_nan = (bits & Bits(0x7fffffffu)) > Bits(0x7f800000u); // Its carry could reach the sign.
  return bitcast<Value>(select(rounded, bits, is_nan));
}
fn round_to_f16(x: Value) -> Value {
  let subnormal = round(x * 16777216.0) / 16777216.0;
  let finite = select(round_off_bits(x, 13u), subnormal, abs(x) < Value(1.0 / 16384.0));
  let infinite = bitcast<Value>((bitcast<Bits>(x) & Bits(0x80000000u)) | Bits(0x7f800000u));
  return select(finite, infinite, abs(x) >= Value(65520.0));
}
fn shifted_sin(x: Value, quarters: f32) -> Value {
  let k = round(x * 0.636619772);
  let coarse = max(x - k * 1.5703125, Value(-1e30));
  let r = max(coarse - k * 4.837512969970703e-4, Value(-1e30)) - k * 7.549789954891882e-8;
  let s = r * r;
  let sine = r + r * s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s / 362880.0)));
  let cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s / 40320.0)));
  let turn = fract((k + quarters) * 0.25);
  let magnitude = select(sine, cosine, (turn == Value(0.25)) | (turn == Value(0.75)));
  return select(magnitude, -magnitude, turn >= Value(0.5));
}
fn normal_noise(c0: Value, c1: Value, c2: Value, c3: Value) -> Value {
  var a = Bits(c0) * 1664525u + 1013904223u;
  var b = Bits(c1) * 1664525u + 1013904223u;
  var c = Bits(c2) * 1664525u + 1013904223u;
  var d = Bits(c3) * 1664525u + 1013904223u;
  for (var pass_index = 0u; pass_index < 2u; pass_index++) {
    a += b * d;
    b += c * a;
    c += a * b;
    d += b * c;
    a ^= a >> Bits(16u);
    b ^= b >> Bits(16u);
    c ^= c >> Bits(16u);
    d ^= d >> Bits(16u);
  }
  let radius = (Value(a >> Bits(9u)) + 0.5) / 8388608.0;
  let angle = (Value(b >> Bits(9u)) + 0.5) / 8388608.0;
  return sqrt(max(-2.0 * log(radius), Value(0.0))) * shifted_sin(6.283185307 * angle, 1.0);
}
fn widen_f16(words: vec2<u32>) -> vec4f {
  return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}
fn widen_bf16(words: vec2<u32>) -> vec4f {
  return bitcast<vec4f>(vec4<u32>(words.x << 16u, words.x & 0xffff0000u, words.y << 16u, words.y & 0xffff0000u));
}
fn terms_0u(row: u32, i: u32) -> array<Value, 1> {
  let v1 = i / 6u;
  let v2 = i % 6u;
  let v3 = (row * 6u + v2) >> 2u;
  let v4 = (row * 6u + v2) & 3u;
  let v5 = f32(buffer0[v1 * 3u + v3][v4]);
  return array<Value, 1>(v5);
}
var<private> row_value0: Value;
var<private> row_value1: Value;
fn settle_0u(row: u32, totals: array<Value, 1>) {
  row_value0 = totals[0];
  let v1 = f32(6.510416860692203e-04f);
  let v2 = totals[0] * v1;
  let v3 = f32(-3.4028234663852886e+38f);
  let v4 = max(v2, v3);
  row_value1 = v4;
}
fn terms_1u(row: u32, i: u32) -> array<Value, 2> {
  let v1 = i / 6u;
  let v2 = i % 6u;
  let v3 = (row * 6u + v2) >> 2u;
  let v4 = (row * 6u + v2) & 3u;
  let v5 = f32(buffer0[v1 * 3u + v3][v4]);
  let v6 = v5 - row_value1;
  let v7 = v6 * v6;
  return array<Value, 2>(v6, v7);
}
var<private> row_value2: Value;
var<private> row_value3: Value;
var<private> row_value4: Value;
var<private> row_value5: Value;
var<private> row_value6: Value;
fn settle_1u(row: u32, totals: array<Value, 2>) {
  row_value2 = totals[0];
  let v1 = f32(6.510416860692203e-04f);
  let v2 = totals[0] * v1;
  row_value3 = v2;
  let v3 = row_value1 + v2;
  row_value4 = v3;
  row_value5 = totals[1];
  let v4 = f32(1e+00f);
  let v5 = totals[1] * v1;
  let v6 = v2 * v2;
  let v7 = v5 - v6;
  let v8 = f32(0e+00f);
  let v9 = max(v7, v8);
  let v10 = f32(9.999999747378752e-06f);
  let v11 = v9 + v10;
  let v12 = sqrt(v11);
  let v13 = v4 / v12;
  row_value6 = v13;
}
fn store_row(row: u32) {
}
fn store_element(row: u32, i: u32) {
  let v1 = i / 6u;
  let v2 = i % 6u;
  let v3 = (row * 6u + v2) >> 2u;
  let v4 = (row * 6u + v2) & 3u;
  let v5 = f32(buffer0[v1 * 3u + v3][v4]);
  let v6 = v5 - row_value4;
  let v7 = v6 * row_value6;
  let v8 = f32(widen_f16(buffer1[v3])[v4]);
  let v9 = v7 * v8;
  let v10 = sigmoid(v9);
  let v11 = v9 * v10;
  buffer2[row * 6u + v2 + v1 * 12u] = v11;
}
