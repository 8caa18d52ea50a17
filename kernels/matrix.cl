// d = c + a b on the matrix engine, which works only at a GPU's smallest subgroup size.
// variant simd8: -DSIMD=8
// variant simd16: -DSIMD=16
// flags: -cl-std=CL2.0 -Dcl_intel_subgroups -cl-no-stdinc -include opencl-c.h
#include "matrix.clh"

// These mirror cmd/zetest/internal/suite/matrix.go.
#define PRODUCT_COLUMNS 1024
#define TILED_COLUMNS 128

// a has 15 rows, and is as deep as one call. A subgroup takes SIMD columns, in bands of 1, 2, 4 and 8 rows.
#define BAND(MAD, A, C, COUNT)                                                            \
  {                                                                                       \
    uint first_row = COUNT - 1;                                                           \
    uint at = first_row * PRODUCT_COLUMNS + column;                                       \
    ROWS(A, COUNT) rows = GATHER_##COUNT(A, a + first_row * SIMD + LANE, SIMD);           \
    ROWS(C, COUNT) sums = MAD(rows, weights, GATHER_##COUNT(C, c + at, PRODUCT_COLUMNS)); \
    SCATTER_##COUNT(sums, d + at, PRODUCT_COLUMNS);                                       \
  }
#define PRODUCT(NAME, MAD, A, B, C)                                                             \
  KERNEL product_##NAME(global const A *a, global const B *b, global const C *c, global C *d) { \
    uint column = SUBGROUP * SIMD + LANE;                                                       \
    ROWS(B, 8) weights = GATHER_8(B, b + column, PRODUCT_COLUMNS);                              \
    BAND(MAD, A, C, 1) BAND(MAD, A, C, 2) BAND(MAD, A, C, 4) BAND(MAD, A, C, 8)                 \
  }
EACH_TYPE(PRODUCT)

// a is as deep as so many calls. A subgroup keeps two tiles of 8 rows side by side in its registers, and
// takes both through the whole depth, as the inner loop of a library's product does.
#define TILED(NAME, MAD, A, B, C)                                                                         \
  KERNEL tiled_##NAME(global const A *a, global const B *b, global const C *c, global C *d, uint calls) { \
    const uint pairs_across = TILED_COLUMNS / (2 * SIMD);                                                 \
    uint subgroup = SUBGROUP;                                                                             \
    uint row = subgroup / pairs_across * 8;                                                               \
    uint column = subgroup % pairs_across * 2 * SIMD + LANE;                                              \
    uint at = row * TILED_COLUMNS + column;                                                               \
    ROWS(C, 8) left = GATHER_8(C, c + at, TILED_COLUMNS);                                                 \
    ROWS(C, 8) right = GATHER_8(C, c + at + SIMD, TILED_COLUMNS);                                         \
    uint call = 0;                                                                                        \
    do {                                                                                                  \
      ROWS(A, 8) rows = GATHER_8(A, a + (row * calls + call) * SIMD + LANE, calls * SIMD);                \
      global const B *weights = b + call * DEPTH * TILED_COLUMNS + column;                                \
      left = MAD(rows, GATHER_8(B, weights, TILED_COLUMNS), left);                                        \
      right = MAD(rows, GATHER_8(B, weights + SIMD, TILED_COLUMNS), right);                               \
    } while (++call < calls);                                                                             \
    SCATTER_8(left, d + at, TILED_COLUMNS);                                                               \
    SCATTER_8(right, d + at + SIMD, TILED_COLUMNS);                                                       \
  }
FP16(TILED)
BF16(TILED)
INT8(TILED)
