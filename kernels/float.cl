// variant fp16: -DF=half
// variant fp32: -DF=float
// variant fp64: -DF=double
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#include "columns.clh"

#define FLOAT(name) \
  kernel void name(global const F *xs, global const F *ys, global const F *zs, global F *out)
#define OPERANDS                                        \
  F x = xs[get_global_id(0)], y = ys[get_global_id(0)]; \
  out += get_global_id(0)

FLOAT(basic) {
  F z = zs[get_global_id(0)];
  OPERANDS;
  PUT(x + y), PUT(x - y), PUT(x * y), PUT(fma(x, y, z));
}

FLOAT(divide_root) {
  OPERANDS;
  PUT(x / y), PUT(sqrt(fabs(x))), PUT(rsqrt(fabs(x)));
}

FLOAT(transcendental) {
  OPERANDS;
  PUT(exp(x)), PUT(log(fabs(x))), PUT(sin(x)), PUT(cos(x)), PUT(tanh(x)), PUT(pow(fabs(x), y));
}

FLOAT(special) {
  OPERANDS;
  PUT(x + y), PUT(x * y), PUT(x < y ? 1 : 0), PUT(x != y ? 1 : 0), PUT(isnan(x) ? 1 : 0), PUT(floor(x)),
      PUT(ceil(x)), PUT(rint(x));
}
