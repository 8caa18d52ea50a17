// With optimization, the pinned tools make an invalid module of these loops.
// flags: -O0

#define BYTES 251

// Counts the bytes of its private array that an item finds as it wrote them.
kernel void count_kept(global int *kept, uint step) {
  uint item = get_global_id(0);
  uchar bytes[BYTES];
  for (uint i = 0; i < BYTES; i++) bytes[i * step % BYTES] = item + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  int count = 0;
  for (uint i = 0; i < BYTES; i++) count += bytes[i * step % BYTES] == (uchar)(item + i);
  atomic_add(kept, count);
}
