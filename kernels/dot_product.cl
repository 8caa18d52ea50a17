// Sums of four products of bytes. An item's x holds both factors, and the low half of its y the accumulator.
// extensions: SPV_KHR_integer_dot_product
#include "columns.clh"

#define OVERLOADED __attribute__((overloadable))
// The one format of packed factors that SPIR-V has.
#define FOUR_BYTES 0

#define DECLARE_DOT(NAME, Result, Left, Right)                                 \
  OVERLOADED Result __spirv_##NAME##KHR(uint, uint, int format);               \
  OVERLOADED Result __spirv_##NAME##AccSatKHR(uint, uint, Result, int format); \
  OVERLOADED Result __spirv_##NAME##KHR(Left, Right);                          \
  OVERLOADED Result __spirv_##NAME##AccSatKHR(Left, Right, Result)

DECLARE_DOT(SDot, int, char4, char4);
DECLARE_DOT(UDot, uint, uchar4, uchar4);
DECLARE_DOT(SUDot, int, char4, uchar4);

// BODY sees the factors a and b, and the accumulator c.
#define DOT_KERNEL(name, BODY)                                                          \
  kernel void name(global const ulong *xs, global const ulong *ys, global ulong *out) { \
    size_t i = get_global_id(0);                                                        \
    uint a = xs[i];                                                                     \
    uint b = xs[i] >> 32;                                                               \
    uint c = ys[i];                                                                     \
    out += i;                                                                           \
    BODY                                                                                \
  }

// The product alone and added with wrapping: first of factors that are packed in words, and then of vectors.
// The sum swaps the factors, so that its product has no other use and a compiler can make one instruction.
#define WRAPPING(NAME, Left, Right)                            \
  PUT((uint)__spirv_##NAME##KHR(a, b, FOUR_BYTES));            \
  PUT((uint)__spirv_##NAME##KHR(b, a, FOUR_BYTES) + c);        \
  PUT((uint)__spirv_##NAME##KHR(as_##Left(a), as_##Right(b))); \
  PUT((uint)__spirv_##NAME##KHR(as_##Left(b), as_##Right(a)) + c);

DOT_KERNEL(dot_signed, WRAPPING(SDot, char4, char4))
DOT_KERNEL(dot_unsigned, WRAPPING(UDot, uchar4, uchar4))
DOT_KERNEL(dot_mixed, WRAPPING(SUDot, char4, uchar4))

#define SATURATING(NAME, Result, Left, Right)                        \
  PUT((uint)__spirv_##NAME##AccSatKHR(a, b, (Result)c, FOUR_BYTES)); \
  PUT((uint)__spirv_##NAME##AccSatKHR(as_##Left(a), as_##Right(b), (Result)c));

#define ALL_SATURATING                   \
  SATURATING(SDot, int, char4, char4)    \
  SATURATING(UDot, uint, uchar4, uchar4) \
  SATURATING(SUDot, int, char4, uchar4)
DOT_KERNEL(dot_saturating, ALL_SATURATING)
