kernel void wrapped_remainder(global char *out, global const char *a, global const char *b) {
  size_t i = get_global_id(0);
  out[i] = (char)(a[i] * b[i]) % 16;
}
