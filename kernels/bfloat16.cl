// Conversions between float and bfloat16, whose bits a ushort holds.
// extensions: SPV_INTEL_bfloat16_conversion
#define CONVERSIONS(Float, Bits)                                               \
  __attribute__((overloadable)) Bits __spirv_ConvertFToBF16INTEL(Float);       \
  __attribute__((overloadable)) Float __spirv_ConvertBF16ToFINTEL(Bits);       \
  kernel void narrow_##Float(global const Float *in, global Bits *out) {       \
    out[get_global_id(0)] = __spirv_ConvertFToBF16INTEL(in[get_global_id(0)]); \
  }                                                                            \
  kernel void widen_##Float(global const Bits *in, global Float *out) {        \
    out[get_global_id(0)] = __spirv_ConvertBF16ToFINTEL(in[get_global_id(0)]); \
  }

CONVERSIONS(float, ushort)
CONVERSIONS(float4, ushort4)
