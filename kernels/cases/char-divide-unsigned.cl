// With optimization, clang changes the division into a form that does not show the defect.
// flags: -O0

kernel void divide(global char *out, global const char *a, global const char *b) {
  size_t i = get_global_id(0);
  char divisor = (b[i] & 63) | 1;
  out[i] = a[i] / divisor;
}
