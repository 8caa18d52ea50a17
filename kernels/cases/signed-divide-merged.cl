kernel void divide(global int *out, int a, int b) {
  out[0] = (uint)a / (uint)b;
  out[1] = a / b;
}
