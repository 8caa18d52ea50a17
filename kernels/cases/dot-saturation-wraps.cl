// extensions: SPV_KHR_integer_dot_product

// The one format of packed factors that SPIR-V has.
#define FOUR_BYTES 0

__attribute__((overloadable)) int __spirv_SDotAccSatKHR(uint, uint, int, int format);

kernel void dot_saturating(global int *out, uint a, uint b, int accumulator) {
  out[0] = __spirv_SDotAccSatKHR(a, b, accumulator, FOUR_BYTES);
}
