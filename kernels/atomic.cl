// Integer atomics. The sized variants matter because a compiler combines a subgroup's atomics into one.
// variant int32: -DBITS=32
// variant int64: -DBITS=64
// variant int32.simd8: -DBITS=32 -DSIMD=8
// variant int32.simd16: -DBITS=32 -DSIMD=16
// variant int32.simd32: -DBITS=32 -DSIMD=32
// variant int64.simd8: -DBITS=64 -DSIMD=8
// variant int64.simd16: -DBITS=64 -DSIMD=16
// variant int64.simd32: -DBITS=64 -DSIMD=32
#include "atomic.clh"

#if BITS == 64
typedef ulong T;
typedef long Signed;
#else
typedef uint T;
typedef int Signed;
#endif

DECLARE_ATOMIC(T, IIncrement);
DECLARE_ATOMIC(T, IAdd, T);
DECLARE_ATOMIC(T, ISub, T);
DECLARE_ATOMIC(T, UMin, T);
DECLARE_ATOMIC(T, UMax, T);
DECLARE_ATOMIC(Signed, SMin, Signed);
DECLARE_ATOMIC(Signed, SMax, Signed);
DECLARE_ATOMIC(T, And, T);
DECLARE_ATOMIC(T, Or, T);
DECLARE_ATOMIC(T, Xor, T);
DECLARE_ATOMIC(T, Exchange, T);
DECLARE_ATOMIC(T, CompareExchange, int semantics_if_unequal, T desired, T expected);

// A uniform address and value, a uniform address, and neither.
#define ADD(SPACE)                  \
  ATOMIC(SPACE, IAdd, cell, (T)3);  \
  ATOMIC(SPACE, IAdd, cell + 1, x); \
  ATOMIC(SPACE, ISub, cell + 2 + x % 2, x);

#ifdef SIMD
#define KERNEL __attribute__((intel_reqd_sub_group_size(SIMD))) kernel void
CONTEND(add, ADD)
#else
#define KERNEL kernel void
CONTEND(add, ADD)

#define MIN_MAX(SPACE)                                      \
  ATOMIC(SPACE, UMin, cell, x);                             \
  ATOMIC(SPACE, UMax, cell + 1, x);                         \
  ATOMIC(SPACE, SMin, (SPACE Signed *)cell + 2, (Signed)x); \
  ATOMIC(SPACE, SMax, (SPACE Signed *)cell + 3, (Signed)x);
CONTEND(min_max, MIN_MAX)

// Few items touch each bit, or the cells would saturate whatever happened.
#define BITWISE(SPACE)                                   \
  if (x % 256 == 0) {                                    \
    ATOMIC(SPACE, And, cell, ~((T)1 << x / 256 % BITS)); \
    ATOMIC(SPACE, Or, cell + 1, (T)1 << x / 256 % BITS); \
  }                                                      \
  ATOMIC(SPACE, Xor, cell + 2 + x % 2, x);
CONTEND(bitwise, BITWISE)

// Adds by compare-and-exchange. A try fails only when another item's succeeds,
// so the bound is never reached on a sound device, and keeps the loop finite on any other.
#define COMPARE_EXCHANGE(SPACE)                                                               \
  T seen = 0;                                                                                 \
  for (size_t tries = 0; tries <= get_global_size(0) + 1; tries++) {                          \
    T expected = seen;                                                                        \
    seen = ATOMIC(SPACE, CompareExchange, cell + x % CELLS, RELAXED, expected + x, expected); \
    if (seen == expected) break;                                                              \
  }
CONTEND(compare_exchange, COMPARE_EXCHANGE)

// Each item takes a ticket, and swaps its value for the one left by another.
KERNEL take_turns(global const T *in, global T *cell, global T *tickets, global T *swapped) {
  size_t i = get_global_id(0);
  tickets[i] = ATOMIC(global, IIncrement, cell);
  swapped[i] = ATOMIC(global, Exchange, cell + 1, in[i]);
}

#if BITS == 32
// Counts the bytes of n words, first in each group of 256 and then in bins.
KERNEL histogram(global const uint *in, uint n, global uint *bins) {
  local uint counts[256];
  size_t i = get_local_id(0);
  counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t k = get_global_id(0); k < n; k += get_global_size(0)) {
    for (int shift = 0; shift < 32; shift += 8) ATOMIC(local, IIncrement, counts + (in[k] >> shift & 255));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  ATOMIC(global, IAdd, bins + i, counts[i]);
}
#endif
#endif
