// Apart from core.cl, because a GPU with no images cannot build it.
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

// Which built-in suits the image's format. The values cross as bits, whichever it is.
enum access { FLOATS, UNSIGNED, SIGNED };

// The kernels that read and write have an item for each pixel.
static int4 position(void) { return (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0); }

static size_t pixel_index(void) {
  size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  return row * get_global_size(0) + get_global_id(0);
}

kernel void read_2d(read_only image2d_t image, uint access, global uint4 *out, global int4 *size) {
  size_t i = pixel_index();
  if (access == FLOATS) out[i] = as_uint4(read_imagef(image, position().xy));
  if (access == UNSIGNED) out[i] = read_imageui(image, position().xy);
  if (access == SIGNED) out[i] = as_uint4(read_imagei(image, position().xy));
  if (i == 0) *size = (int4)(get_image_width(image), get_image_height(image), 0, 0);
}

kernel void read_3d(read_only image3d_t image, uint access, global uint4 *out, global int4 *size) {
  size_t i = pixel_index();
  if (access == FLOATS) out[i] = as_uint4(read_imagef(image, position()));
  if (access == UNSIGNED) out[i] = read_imageui(image, position());
  if (access == SIGNED) out[i] = as_uint4(read_imagei(image, position()));
  if (i == 0) *size = (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);
}

kernel void write_2d(write_only image2d_t image, uint access, global const uint4 *in) {
  uint4 bits = in[pixel_index()];
  if (access == FLOATS) write_imagef(image, position().xy, as_float4(bits));
  if (access == UNSIGNED) write_imageui(image, position().xy, bits);
  if (access == SIGNED) write_imagei(image, position().xy, as_int4(bits));
}

kernel void write_3d(write_only image3d_t image, uint access, global const uint4 *in) {
  uint4 bits = in[pixel_index()];
  if (access == FLOATS) write_imagef(image, position(), as_float4(bits));
  if (access == UNSIGNED) write_imageui(image, position(), bits);
  if (access == SIGNED) write_imagei(image, position(), as_int4(bits));
}

kernel void sample_2d(read_only image2d_t image, sampler_t sampler, global const float4 *at,
                      global float4 *out) {
  size_t i = get_global_id(0);
  out[i] = read_imagef(image, sampler, at[i].xy);
}

kernel void sample_3d(read_only image3d_t image, sampler_t sampler, global const float4 *at,
                      global float4 *out) {
  size_t i = get_global_id(0);
  out[i] = read_imagef(image, sampler, at[i]);
}
