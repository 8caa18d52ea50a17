// flags: -cl-std=CL2.0 -Dcl_intel_subgroups -cl-no-stdinc -include opencl-c.h
// extensions: SPV_INTEL_subgroups

__attribute__((intel_reqd_sub_group_size(32))) kernel void shuffle_lanes(global uint *out,
                                                                         global const uint *from,
                                                                         uint rounds) {
  uint x = get_sub_group_local_id();
  uint source = from[x];
  for (uint i = 0; i < rounds; i++) x = intel_sub_group_shuffle(x, source);
  out[get_sub_group_local_id()] = x;
}
