// Atomics on private memory are undefined and may be refused, and 64-bit ones are optional: a module each.
// flags: -cl-std=CL2.0
// variant global32: -DT=uint
// variant global64: -DT=ulong
// variant private32: -DT=uint -DPRIVATE
// variant private64: -DT=ulong -DPRIVATE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define JOIN(a, b) a##b
#define ATOMIC(type) JOIN(atomic_, type)

kernel void generic_add(global const T *values, global T *in_global, global T *old, global T *left) {
  local T in_local[16];
  size_t i = get_local_id(0);
#ifdef PRIVATE
  T in_private;
  T *other = &in_private;
#else
  T *other = in_global + i;
#endif
  T *cell = i % 2 ? other : (T *)(in_local + i);
  *cell = values[i];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  old[i] = atomic_fetch_add_explicit((volatile ATOMIC(T) *)cell, values[i], memory_order_relaxed,
                                     memory_scope_device);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  left[i] = *cell;
}
