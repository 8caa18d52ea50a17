// For the tests of case files: a kernel for each kind of argument, and for each way to go wrong.
// flags: -fno-discard-value-names

kernel void saxpy(global float *y, global const float *x, float a) {
  size_t i = get_global_id(0);
  y[i] = fma(a, x[i], y[i]);
}

// It has padding after its first member, and after its last.
typedef struct {
  char small;
  ulong large;
  short middling;
} Padded;

typedef struct __attribute__((packed)) {
  char small;
  int large;
} Packed;

kernel void by_value(global ulong *out, int3 vector, Padded padded, Packed packed) {
  out[0] = vector.x * 100 + vector.y * 10 + vector.z;
  out[1] = padded.large;
  out[2] = padded.small * 100 + padded.middling;
  out[3] = packed.small * 100 + packed.large;
}

__attribute__((reqd_work_group_size(2, 2, 1))) kernel void reverse(global int *out, constant int *in,
                                                                   local int *scratch) {
  size_t i = get_local_id(1) * 2 + get_local_id(0);
  scratch[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = scratch[3 - i];
}

kernel void narrow(global half *out, global const float3 *in) {
  size_t i = get_global_id(0);
  vstore_half_rte(in[i].z, i, out);
}

kernel void store_at(global int *out, long index) { out[index] = 7; }

kernel void await_change(global volatile int *flag) {
  while (*flag == 0) {
  }
}
