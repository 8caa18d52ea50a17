kernel void round_down(global double *out, double x) { out[0] = floor(x); }
