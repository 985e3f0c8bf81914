// Reductions, and the elementwise work around them. A row is a set of elements that reduce to one
// result; THREADS invocations, no more than it has STEPS, share it.
// Each phase passes over the row once and may use the totals
// of earlier phases, so a whole normalisation or softmax is one dispatch.
//
// Supplied, for each phase p:
//   fn terms_p(row: u32, i: u32) -> array<Value, TERMS_p>    what to reduce at step i of the row
//   fn settle_p(row: u32, totals: array<Value, TERMS_p>)     keeps the results in private variables
// and once:
//   fn store_row(row: u32)
//   fn store_element(row: u32, i: u32)

fn combine(largest: u32, a: Value, b: Value) -> Value {
  return select(a + b, max(a, b), largest != 0u);
}

#if SHARED
var<workgroup> partials: array<Value, WORKGROUP>;

// Reduces over the threads of a row, as a tree. Every thread gets the result.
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
#end

#if FOLD_LANES
fn across_lanes(largest: u32, v: Value) -> Value {
  let pairs = combine(largest, v, v.yxwz);
  return combine(largest, pairs, pairs.zwxy);
}
#end

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  // Neighbouring invocations read neighbouring memory, be that along a row or across rows.
  let thread = (local / THREAD_STRIDE) % THREADS;
  let slot = workgroup_index(id) * ROWS_PER_WORKGROUP + (local / ROW_STRIDE) % ROWS_PER_WORKGROUP;
  // Spare invocations must reach the barriers too, so they repeat the last row and store nothing.
  let row = min(slot, ROWS - 1u);

  #for $p in PHASES
  {
    var totals: array<Value, TERMS_$p>;
    for (var i = thread; i < STEPS; i += THREADS) {
      let terms = terms_$p(row, i);
      #for $k in TERMS_$p
      // A total starts as its first term, since WGSL cannot spell the minus infinity that a maximum would need.
      totals[$k] = select(combine(LARGEST_$p, totals[$k], terms[$k]), terms[$k], i < THREADS);
      #end
    }
    #for $k in TERMS_$p
    #if FOLD_LANES
    totals[$k] = across_lanes(LARGEST_$p, totals[$k]);
    #end
    #if SHARED
    totals[$k] = across_threads(LARGEST_$p, totals[$k], local, thread);
    #end
    #end
    settle_$p(row, totals);
  }
  #end

  if slot < ROWS {
    if thread == 0u {
      store_row(row);
    }
    #if STORES_ELEMENTS
    for (var i = thread; i < STEPS; i += THREADS) {
      store_element(row, i);
    }
    #end
  }
}
