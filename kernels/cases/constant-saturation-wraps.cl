kernel void saturate(global int *out) { out[0] = convert_int_sat(4294967296.0f); }
