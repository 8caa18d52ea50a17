kernel void round_up(global double *out, double x) { out[0] = ceil(x); }
