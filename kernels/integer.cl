// Integer arithmetic and conversions. Signed values are widened to 64 bits with their sign.
#include "columns.clh"

#define OPERANDS                                            \
  ulong x = xs[get_global_id(0)], y = ys[get_global_id(0)]; \
  uint a = x, b = y;                                        \
  out += get_global_id(0)
#define INTEGER(name) kernel void name(global const ulong *xs, global const ulong *ys, global ulong *out)

INTEGER(multiply) {
  OPERANDS;
  PUT(a * b), PUT(mul_hi(a, b)), PUT(mul_hi((int)a, (int)b));
  PUT(x * y), PUT(mul_hi(x, y)), PUT(mul_hi((long)x, (long)y));
  PUT((ushort)((uint)(ushort)a * (ushort)b)), PUT((char)a * (char)b);
}

// A second read of an operand, which the compiler cannot tell to be the same.
#define AGAIN(values) ((volatile global const ulong *)values)[get_global_id(0)]

// The host passes no divisor whose lower half is 0 or -1.
INTEGER(divide) {
  OPERANDS;
  // Given the same divisor, clang would make each remainder from its quotient.
  ulong z = AGAIN(ys);
  uint c = z;
  // And given the same dividend, Intel's compiler may merge the signed and the unsigned: see
  // divide_both_ways.
  int signed_a = AGAIN(xs);
  PUT(a / b), PUT(a % c), PUT(signed_a / (int)b), PUT(signed_a % (int)c);
  PUT(x / y), PUT(x % z), PUT((long)x / (long)y), PUT((long)x % (long)z);
  PUT(a / 7), PUT((long)x / 10);
}

// Signed and unsigned operations on the very same operands.
kernel void divide_both_ways(global const uint *as, global const uint *bs, global uint *out) {
  uint a = as[get_global_id(0)], b = bs[get_global_id(0)];
  out += get_global_id(0);
  PUT(a / b), PUT((int)a / (int)b);
}

kernel void remainder_both_ways(global const uint *as, global const uint *bs, global uint *out) {
  uint a = as[get_global_id(0)], b = bs[get_global_id(0)];
  out += get_global_id(0);
  PUT(a % b), PUT((int)a % (int)b);
}

kernel void multiply_add_saturated(global const long *xs, global const long *ys, global const long *zs,
                                   global long *out) {
  size_t i = get_global_id(0);
  out[i] = mad_sat(xs[i], ys[i], zs[i]);
}

INTEGER(shift) {
  OPERANDS;
  PUT(a << b), PUT(a >> b), PUT((int)a >> b), PUT(rotate(a, b));
  PUT(x << y), PUT(x >> y), PUT((long)x >> y), PUT(rotate(x, y));
}

INTEGER(count_bits) {
  OPERANDS;
  PUT(clz(a)), PUT(popcount(a)), PUT(clz(x)), PUT(popcount(x)), PUT(clz((ushort)b)), PUT(popcount((uchar)b));
}

INTEGER(carry) {
  OPERANDS;
  PUT(x + y), PUT(x - y), PUT(x < y), PUT((long)x < (long)y), PUT(hadd(a, b)), PUT(abs_diff(a, b));
}

INTEGER(saturate) {
  OPERANDS;
  PUT(add_sat(a, b)), PUT(sub_sat(a, b)), PUT(add_sat((int)a, (int)b)), PUT(sub_sat((int)a, (int)b));
  PUT(add_sat((char)a, (char)b)), PUT(add_sat(x, y));
}

INTEGER(narrow) {
  OPERANDS;
  PUT((char)a), PUT((short)b), PUT(convert_char_sat((int)a)), PUT(convert_ushort_sat((int)b));
  PUT(convert_int_sat((long)x)), PUT(convert_uint_sat(y));
}

INTEGER(to_float) {
  OPERANDS;
  PUT(as_uint((float)a)), PUT(as_uint((float)(int)b)), PUT(as_uint((float)x)), PUT(as_uint((float)(long)y));
}

// The lower half of x is a float's bits.
INTEGER(from_float) {
  float f = as_float((uint)xs[get_global_id(0)]);
  out += get_global_id(0);
  PUT(convert_int_sat_rtz(f)), PUT(convert_int_sat_rte(f)), PUT(convert_int_sat_rtn(f)),
      PUT(convert_int_sat_rtp(f));
  PUT(convert_uchar_sat_rte(f));
}

// Half precision as storage, which needs no fp16 support.
kernel void half_storage(global const float *in, global half *stored, global const half *halves,
                         global float *loaded) {
  size_t i = get_global_id(0);
  vstore_half_rte(in[i], i, stored);
  loaded[i] = vload_half(i, halves);
}
