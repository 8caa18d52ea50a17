// Two modules to be linked. Variables at program scope need OpenCL C 2.0.
// flags: -cl-std=CL2.0
// variant library: -DLIBRARY
// variant user: -ULIBRARY

#define OFFSETS 4
#define TALLIES 64

#ifdef LIBRARY
global uint offsets[OFFSETS] = {1009, 2003, 3001, 4001};
global ulong tallies[TALLIES];

uint stir(uint x, uint y) { return x * 31 + (y ^ offsets[x % OFFSETS]); }

kernel void tally(global const uint *in, global ulong *out) {
  size_t i = get_global_id(0);
  tallies[i] += in[i] + (ulong)offsets[i % OFFSETS];
  out[i] = tallies[i];
}
#else
extern global uint offsets[OFFSETS];
uint stir(uint x, uint y);

kernel void use_library(global const uint *in, global uint *out) {
  size_t i = get_global_id(0);
  out[i] = stir(in[i], i) + offsets[i % OFFSETS];
}
#endif
