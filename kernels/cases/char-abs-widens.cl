kernel void absolute(global int *out, global const char *c) {
  size_t i = get_global_id(0);
  out[i] = (char)abs(c[i]);
}
