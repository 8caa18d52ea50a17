// One module for each size, because a size that a GPU lacks fails its whole module.
// variant simd8: -DSIMD=8
// variant simd16: -DSIMD=16
// variant simd32: -DSIMD=32
// flags: -cl-std=CL2.0 -Dcl_intel_subgroups -Dcl_intel_subgroups_short -cl-no-stdinc -include opencl-c.h
// extensions: SPV_INTEL_subgroups
#include "columns.clh"
#include "subgroup.clh"

KERNEL see_size(global uint *seen) { seen[get_global_id(0)] = get_sub_group_size(); }

// These take a value a lane, and try each operation on its lower 16 bits, its lower 32, and all 64.
#define COLLECTIVE(name) KERNEL name(global const ulong *in, global ulong *out)
#define OPERAND                         \
  size_t slot = SUBGROUP * SIMD + LANE; \
  ulong x = in[slot];                   \
  out += slot
#define PUT_WIDE(operation, ...) PUT(operation((uint)x, ##__VA_ARGS__)), PUT(operation(x, ##__VA_ARGS__))
#define PUT_WIDTHS(operation, ...) \
  PUT(operation((ushort)x, ##__VA_ARGS__)), PUT_WIDE(operation, ##__VA_ARGS__)
// Level Zero promises 16-bit operands only for shuffles, so elsewhere they are widened and cut again.
#define PUT_WIDENED(operation, ...) \
  PUT((ushort)operation((uint)(ushort)x, ##__VA_ARGS__)), PUT_WIDE(operation, ##__VA_ARGS__)

COLLECTIVE(reduce) {
  OPERAND;
  PUT_WIDENED(sub_group_reduce_add), PUT_WIDENED(sub_group_reduce_min), PUT_WIDENED(sub_group_reduce_max);
}

COLLECTIVE(scan) {
  OPERAND;
  PUT_WIDENED(sub_group_scan_inclusive_add), PUT_WIDENED(sub_group_scan_exclusive_add);
  PUT_WIDENED(sub_group_scan_inclusive_max);
}

COLLECTIVE(broadcast) {
  OPERAND;
  PUT_WIDENED(sub_group_broadcast, SIMD - 1), PUT_WIDENED(sub_group_broadcast, get_group_id(0) % SIMD);
}

COLLECTIVE(vote) {
  OPERAND;
  PUT(sub_group_any(x % SIMD == 0) != 0), PUT(sub_group_all(x % SIMD != 1) != 0);
}

COLLECTIVE(shuffle) {
  OPERAND;
  PUT_WIDTHS(intel_sub_group_shuffle, x % SIMD), PUT_WIDTHS(intel_sub_group_shuffle_xor, 5);
}

#define DOWN(v) intel_sub_group_shuffle_down(v, (__typeof__(v))~v, 3)
#define UP(v) intel_sub_group_shuffle_up((__typeof__(v))~v, v, 3)
COLLECTIVE(shuffle_up_down) {
  OPERAND;
  PUT_WIDTHS(DOWN), PUT_WIDTHS(UP);
}

// Whole groups take one branch or the other, by their first value.
COLLECTIVE(uniform_branch) {
  OPERAND;
  if (in[get_group_id(0) * get_local_size(0)] % 2) {
    PUT_WIDTHS(intel_sub_group_shuffle, x % SIMD);
  } else {
    PUT_WIDENED(sub_group_reduce_add);
  }
}

// Pairs of lanes take the branch together, and swap values there.
COLLECTIVE(divergent_branch) {
  OPERAND;
  ushort narrow = x;
  uint middle = x;
  if (in[slot & ~(size_t)1] % 2) {
    narrow = intel_sub_group_shuffle(narrow, LANE ^ 1);
    middle = intel_sub_group_shuffle(middle, LANE ^ 1);
    x = intel_sub_group_shuffle(x, LANE ^ 1);
  }
  PUT(narrow), PUT(middle), PUT(x);
}

// Each round's result replaces its operand. In a loop whose count it does not know, a compiler gives both
// one register, where the first lanes' results can overwrite what the last have yet to read.
#define SHUFFLE_IN_PLACE(type)                                                                   \
  KERNEL shuffle_in_place_##type(global type *values, global const uint *sources, uint rounds) { \
    size_t slot = SUBGROUP * SIMD + LANE;                                                        \
    type x = values[slot];                                                                       \
    uint source = sources[slot];                                                                 \
    for (uint i = 0; i < rounds; i++) x = intel_sub_group_shuffle(x, source);                    \
    values[slot] = x;                                                                            \
  }
SHUFFLE_IN_PLACE(ushort)
SHUFFLE_IN_PLACE(uint)
SHUFFLE_IN_PLACE(ulong)
SHUFFLE_IN_PLACE(float)
