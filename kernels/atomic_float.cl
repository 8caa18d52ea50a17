// Atomics on floating-point values.
// variant fp16: -DT=half -DHALF
// variant fp32: -DT=float
// variant fp64: -DT=double
// extensions: SPV_EXT_shader_atomic_float_add SPV_EXT_shader_atomic_float_min_max
#include "atomic.clh"

#ifdef HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#define KERNEL kernel void

DECLARE_ATOMIC(T, FAddEXT, T);
DECLARE_ATOMIC(T, FMinEXT, T);
DECLARE_ATOMIC(T, FMaxEXT, T);
DECLARE_ATOMIC(T, Exchange, T);

// Adding halves is a further extension, which llvm-spirv 15 lacks.
#ifndef HALF
// A uniform address and value, whose result is a ticket; a uniform address; and neither.
#define ADD(SPACE)                           \
  *own = ATOMIC(SPACE, FAddEXT, cell, (T)1); \
  ATOMIC(SPACE, FAddEXT, cell + 1, x);       \
  ATOMIC(SPACE, FAddEXT, cell + 2 + (x < 0), x);
CONTEND(add, ADD)
#endif

// The last two cells see one sign each. Comparing the bits as integers gets the negative one wrong.
#define MIN_MAX(SPACE)                       \
  ATOMIC(SPACE, FMinEXT, cell, x);           \
  ATOMIC(SPACE, FMaxEXT, cell + 1, x);       \
  ATOMIC(SPACE, FMinEXT, cell + 2, fabs(x)); \
  ATOMIC(SPACE, FMaxEXT, cell + 3, -fabs(x));
CONTEND(min_max, MIN_MAX)

#define EXCHANGE(SPACE) *own = ATOMIC(SPACE, Exchange, cell + get_global_id(0) % CELLS, x);
CONTEND(exchange, EXCHANGE)
