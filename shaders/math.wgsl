// Functions that WGSL lacks, or defines too loosely. Value is f32 or vec4f, and Bits is its match in u32.

fn sigmoid(x: Value) -> Value {
  // The limit keeps exp finite. Unlike min, select lets a NaN through to be reported.
  return 1.0 / (1.0 + exp(select(-x, Value(80.0), x < Value(-80.0))));
}

// Apple's GPUs return NaN from tanh above about 44. From 10 on, it is 1 in float32.
fn bounded_tanh(x: Value) -> Value {
  return select(tanh(x), sign(x), abs(x) > Value(10.0));
}

// Abramowitz and Stegun's formula 7.1.26, whose error is below 1.5e-7.
fn error_function(x: Value) -> Value {
  let t = 1.0 / (1.0 + 0.3275911 * abs(x));
  let series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return sign(x) * (1.0 - series * exp(-x * x));
}

// WGSL has no constant for NaN, so this makes one from any number that is known only at run time.
fn not_a_number(x: Value) -> Value {
  return bitcast<Value>(bitcast<Bits>(x) | Bits(0x7fc00000u));
}

// WGSL's pow is undefined for a base that is zero or negative.
fn signed_pow(base: Value, exponent: Value) -> Value {
  let magnitude = select(pow(abs(base), exponent), Value(0.0), (base == Value(0.0)) & (exponent > Value(0.0)));
  let signed_result = select(magnitude, -magnitude, (base < Value(0.0)) & (fract(exponent * 0.5) == Value(0.5)));
  let is_complex = (base < Value(0.0)) & (floor(exponent) != exponent);
  return select(select(signed_result, not_a_number(base), is_complex), Value(1.0), exponent == Value(0.0));
}

// WGSL's % is a - b * trunc(a / b), whose rounding error can be as large as b. This is long division of the
// significands, 8 bits at a time. It has no loop, which would count toward Mesa's limit on iterations.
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

// Rounds away the lowest bits of the significand, with a tie going to the even neighbour.
fn round_off_bits(x: Value, count: u32) -> Value {
  let bits = bitcast<Bits>(x);
  let odd = (bits >> Bits(count)) & Bits(1u);
  let rounded = ((bits + odd + ((1u << (count - 1u)) - 1u)) >> Bits(count)) << Bits(count);
  let is_nan = (bits & Bits(0x7fffffffu)) > Bits(0x7f800000u); // Its carry could reach the sign.
  return bitcast<Value>(select(rounded, bits, is_nan));
}

// WGSL's quantizeToF16 may round either way, and may flush subnormals, which are the multiples of 2^-24 below 2^-14.
fn round_to_f16(x: Value) -> Value {
  let subnormal = round(x * 16777216.0) / 16777216.0;
  let finite = select(round_off_bits(x, 13u), subnormal, abs(x) < Value(1.0 / 16384.0));
  let infinite = bitcast<Value>((bitcast<Bits>(x) & Bits(0x80000000u)) | Bits(0x7f800000u));
  return select(finite, infinite, abs(x) >= Value(65520.0));
}

// WGSL promises sin and cos only to 2^-11, and only within one turn, while time embeddings take
// angles in the thousands. This returns sin(x + quarters * pi/2).
fn shifted_sin(x: Value, quarters: f32) -> Value {
  let k = round(x * 0.636619772);
  // pi/2 is split into parts whose products with k are exact. The max calls change nothing: they
  // stop a fast-math compiler from adding the parts up again.
  let coarse = max(x - k * 1.5703125, Value(-1e30));
  let r = max(coarse - k * 4.837512969970703e-4, Value(-1e30)) - k * 7.549789954891882e-8;
  let s = r * r;
  let sine = r + r * s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s / 362880.0)));
  let cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s / 40320.0)));
  let turn = fract((k + quarters) * 0.25);
  let magnitude = select(sine, cosine, (turn == Value(0.25)) | (turn == Value(0.75)));
  return select(magnitude, -magnitude, turn >= Value(0.5));
}

// The PCG4D hash of Jarzynski and Olano, followed by the Box-Muller transform.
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
  // Just below 1, WGSL allows log to come out above zero.
  return sqrt(max(-2.0 * log(radius), Value(0.0))) * shifted_sin(6.283185307 * angle, 1.0);
}
