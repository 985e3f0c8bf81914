// The functions that WGSL has and WebAssembly lacks. Only the CPU's kernels use these, and no GPU compiles them.

fn sign(x: Value) -> Value {
  return Value(x > Value(0.0)) - Value(x < Value(0.0));
}

fn fract(x: Value) -> Value {
  return x - floor(x);
}

// This is 2^k e^r, with r within half of ln 2. Adding 1.5 * 2^23 + 126 rounds k, and leaves the exponent of 2^(k-1)
// in the low bits: 2^k itself may overflow where the result does not. Results near the slow subnormals become zero.
fn exp(x: Value) -> Value {
  let bounded = min(max(x, Value(-86.5)), Value(88.8));
  let biased = bounded * 1.44269504089 + 12583038.0;
  let k = biased - 12583038.0;
  let r = bounded + k * -0.693359375 + k * 2.12194440055e-4;
  let series = 2.0 + r * (2.0 + r * (1.0 + r * (2.0 / 6.0 + r * (2.0 / 24.0 + r * (2.0 / 120.0 + r * (2.0 / 720.0))))));
  return select(series * bitcast<Value>(bitcast<Bits>(biased) << Bits(23u)), Value(0.0), x < Value(-86.5));
}

// With x = 2^k m, and m within a factor of sqrt 2 from 1, this is k ln 2 + 2 artanh((m - 1)/(m + 1)).
fn log(x: Value) -> Value {
  let bits = bitcast<Bits>(x) + 0x4afb0du;
  let m = bitcast<Value>((bits & Bits(0x7fffffu)) + 0x3f3504f3u);
  let s = (m - 1.0) / (m + 1.0);
  let z = s * s;
  let series = s * (2.0 + z * (2.0 / 3.0 + z * (2.0 / 5.0 + z * (2.0 / 7.0 + z * (2.0 / 9.0)))));
  let finite = (Value(bits >> Bits(23u)) - 127.0) * 0.69314718056 + series;
  // The square root is NaN below zero, and infinite at infinity.
  let special = select(sqrt(x), bitcast<Value>(Bits(0xff800000u)), x == Value(0.0));
  return select(special, finite, (x > Value(0.0)) & (x <= Value(3.4028234e38)));
}

// Near zero the exponentials would cancel, so there this is Taylor's series.
fn tanh(x: Value) -> Value {
  let s = x * x;
  let small = x + x * s * (-1.0 / 3.0 + s * (2.0 / 15.0 + s * (-17.0 / 315.0 + s * (62.0 / 2835.0))));
  return select(1.0 - 2.0 / (exp(2.0 * x) + 1.0), small, s < Value(0.09));
}

fn pow(base: Value, exponent: Value) -> Value {
  return exp(exponent * log(base));
}
