kernel void multiply_add(global long *out, long a, long b, long c) { out[0] = mad_sat(a, b, c); }
