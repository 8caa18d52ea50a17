// Kernels that no check runs. A test runs each on the simulator and on a CPU runtime, and compares every
// bit, so they keep to what OpenCL defines exactly. Each item reads and writes SLOTS values.
// Optimising is left to the driver, since llvm-spirv refuses some of what clang would make.
// flags: -Xclang -disable-llvm-passes
// variant integer: -DINTEGER
// variant fp32: -DF=float -DBITS=as_uint
// variant fp64: -DF=double -DBITS=as_ulong
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define SLOTS 16
#define GROUP 64
#define KERNEL(name)                                                  \
  static void name##_item(global const ulong *in, global ulong *out); \
  kernel void name(global const ulong *in, global ulong *out) {       \
    size_t first = get_global_id(0) * SLOTS;                          \
    name##_item(in + first, out + first);                             \
  }                                                                   \
  static void name##_item(global const ulong *in, global ulong *out)
#define NOT_INLINED __attribute__((noinline))

#ifdef INTEGER

KERNEL(collatz) {
  ulong n = in[0] % 100003 + 1, peak = 0;
  uint steps = 0;
  while (n != 1 && steps < 400) {
    n = n & 1 ? 3 * n + 1 : n / 2;
    peak = max(peak, n);
    steps++;
  }
  out[0] = steps, out[1] = peak;
}

KERNEL(nested_loops) {
  uint hash = in[0];
  for (uint i = 0; i < (uint)in[1] % 9; i++) {
    if (hash >> 7 & 1) {
      hash += i;
      continue;
    }
    for (uint j = 0; j < 12; j++) {
      hash = hash * 33 ^ (uint)in[j];
      if (hash % 11 == 0) break;
      if (hash % 53 == 0) {
        out[1] = i * 100 + j;
        return;
      }
    }
    out[2 + i] = hash;
  }
  out[0] = hash;
}

KERNEL(greatest_divisor) {
  ulong a = in[0] >> 20, b = in[1] >> 30;
  while (b != 0) {
    ulong rest = a % b;
    a = b, b = rest;
  }
  out[0] = a;
}

NOT_INLINED uint mix_bits(uint x, uint rounds) {
  for (uint i = 0; i < rounds; i++) {
    if (x % 7 == 0) return x + i;
    x = rotate(x, 5u) * 0x9e3779b1u + i;
  }
  return x;
}

NOT_INLINED ulong mix_pair(uint2 pair, private uint *calls) {
  ++*calls;
  if (pair.x & 1) return mix_bits(pair.y, pair.x >> 29);
  return upsample(mix_bits(pair.x, 3), mix_bits(pair.y, 2));
}

KERNEL(divergent_calls) {
  uint calls = 0;
  for (uint i = 0; i < (uint)in[15] % 5; i++) out[i] = mix_pair(as_uint2(in[i]), &calls);
  if (in[14] & 4) out[5] = mix_bits(in[5], 6);
  out[6] = calls;
}

KERNEL(sort_private) {
  int values[SLOTS];
  for (int i = 0; i < SLOTS; i++) {
    int value = in[i], j = i;
    for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
    values[j] = value;
  }
  for (int i = 0; i < SLOTS; i++) out[i] = values[i];
}

// Too large for registers. A size that is no multiple of 4 would meet a defect in docs/known-defects.md.
KERNEL(shuffle_private_bytes) {
  uchar state[252];
  for (uint i = 0; i < sizeof state; i++) state[i] = i * 7;
  for (uint i = 0, j = 0; i < sizeof state; i++) {
    j = (j + state[i] + (uchar)in[i % SLOTS]) % sizeof state;
    uchar kept = state[i];
    state[i] = state[j], state[j] = kept;
  }
  for (int i = 0; i < SLOTS; i++) out[i] = state[(uchar)in[i] % sizeof state];
}

typedef struct {
  char tag;
  short weight;
  long total;
} Bin;

KERNEL(private_structs) {
  Bin bins[5];
  for (int i = 0; i < 5; i++) bins[i] = (Bin){in[i], in[i] >> 8, in[i] >> 4};
  for (int i = 0; i < SLOTS; i++) {
    Bin *bin = &bins[in[i] % 5];
    bin->tag ^= in[i] >> 9, bin->weight += bin->tag, bin->total -= bin->weight;
  }
  for (int i = 0; i < 5; i++)
    out[3 * i] = bins[i].tag, out[3 * i + 1] = bins[i].weight, out[3 * i + 2] = bins[i].total;
}

#define INTEGER_FUNCTIONS(T, U)                                                                  \
  KERNEL(functions_of_##T) {                                                                     \
    T a = in[0], b = in[1], c = in[2];                                                           \
    out[0] = add_sat(a, b), out[1] = sub_sat(a, b), out[2] = hadd(a, b), out[3] = rhadd(a, b);   \
    out[4] = mul_hi(a, b), out[5] = abs_diff(a, b), out[6] = rotate(a, b), out[7] = clz(a);      \
    out[8] = popcount(b), out[9] = clamp(a, min(b, c), max(b, c)), out[10] = bitselect(a, b, c); \
    out[11] = (T)(a >> (c & 7)), out[12] = (T)((U)a << (c & 7)), out[13] = abs(c);               \
    T divisor = b == 0 || b == (T)-1 ? 3 : b;                                                    \
    out[14] = a / divisor, out[15] = c % divisor;                                                \
  }
INTEGER_FUNCTIONS(char, uchar)
INTEGER_FUNCTIONS(uchar, uchar)
INTEGER_FUNCTIONS(short, ushort)
INTEGER_FUNCTIONS(ushort, ushort)
INTEGER_FUNCTIONS(int, uint)
INTEGER_FUNCTIONS(long, ulong)
INTEGER_FUNCTIONS(ulong, ulong)

KERNEL(narrow_vectors) {
  uchar8 bytes = as_uchar8(in[0]);
  short4 shorts = as_short4(in[1]);
  out[0] = as_ulong(bytes.s76541032 * as_uchar8(in[2]));
  out[1] = as_ulong(select(shorts, shorts.wzyx, shorts < as_short4(in[3])));
  out[2] = as_uint(convert_char4_sat(shorts));
  out[3] = as_ulong(convert_ushort4(bytes.odd) << as_ushort4(in[4]));
  out[4] = as_ulong(shuffle(bytes, as_uchar8(in[5])));
  vstore3(bytes.s012, 1, (global uchar *)&out[5]);
  vstore3(shorts.xyz, 0, (global short *)&out[6] + 1);
}

kernel void scan_group(global const ulong *in, global ulong *out) {
  local ulong sums[GROUP];
  local ushort seen[GROUP];
  uint me = get_local_id(0);
  size_t first = get_global_id(0) * SLOTS;
  sums[me] = in[first];
  seen[me * 37 % GROUP] = in[first + 1];
  for (uint step = 1; step < GROUP; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong before = me >= step ? sums[me - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[me] += before;
  }
  out[first] = sums[me], out[first + 1] = seen[me];
}

#else

// Far from the denormals, which a device may flush, and from overflow.
static F moderate(ulong bits) { return ldexp((F)(int)bits, (int)(bits >> 32 & 63) - 48); }

#define IN_EACH_MODE(at, result, convert, value)                                      \
  out[at] = result(convert##_rte(value)), out[at + 1] = result(convert##_rtz(value)), \
  out[at + 2] = result(convert##_rtp(value)), out[at + 3] = result(convert##_rtn(value))
#define TO_FLOAT(T, at, value) IN_EACH_MODE(at, BITS, convert_##T, value)
#define TO_F(T, at, value) TO_FLOAT(T, at, value)

KERNEL(from_integers) {
  TO_F(F, 0, (int)in[0]);
  TO_F(F, 4, (uint)in[1]);
  TO_F(F, 8, (long)in[2]);
  TO_F(F, 12, in[3]);
}

KERNEL(to_integers) {
  IN_EACH_MODE(0, , convert_short_sat, moderate(in[0]));
  IN_EACH_MODE(4, , convert_uint_sat, moderate(in[1]));
  IN_EACH_MODE(8, , convert_long_sat, moderate(in[2]));
  IN_EACH_MODE(12, , convert_uchar_sat, moderate(in[3]));
}

KERNEL(to_narrower_floats) {
  F x = fma(moderate(in[0]), moderate(in[1]), moderate(in[2]));
  IN_EACH_MODE(0, as_uint, convert_float, x);
  F y = clamp(fabs(x), (F)0x1p-14, (F)0x1p17);
  global half *halves = (global half *)&out[4];
  vstore_half_rte(y, 0, halves), vstore_half_rtz(-y, 1, halves), vstore_half_rtp(y, 2, halves),
      vstore_half_rtn(y, 3, halves);
}

KERNEL(exact_functions) {
  F x = moderate(in[0]), y = moderate(in[1] | 1), z = moderate(in[2]);
  int exponent;
  out[0] = BITS(fma(x, y, z)), out[1] = BITS(x * y - z), out[2] = BITS(fmin(x, y)), out[3] = BITS(fdim(x, z));
  out[4] = BITS(round(x)), out[5] = BITS(trunc(y)), out[6] = BITS(rint(z)), out[7] = BITS(copysign(x, y));
  out[8] = BITS(frexp(y, &exponent)), out[9] = exponent, out[10] = BITS(nextafter(y, x)), out[11] = ilogb(y);
  out[12] = BITS(fabs(fmod(x, y))), out[13] = x < y, out[14] = BITS(maxmag(x, y));
}

KERNEL(escape_time) {
  F cx = (F)(short)in[0] * (F)0x1p-14, cy = (F)(short)in[1] * (F)0x1p-15, x = 0, y = 0;
  uint steps = 0;
  for (; steps < 24 && x * x + y * y < 4; steps++) {
    F next = x * x - y * y + cx;
    y = 2 * x * y + cy, x = next;
  }
  out[0] = steps;
}

#endif
