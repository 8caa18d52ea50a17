// Level Zero's image formats and types in OpenCL's terms.
#pragma once

#include <optional>

#include "runtime.h"

namespace zeocl {

struct PixelFormat {
  cl_image_format opencl;
  size_t size;  // In bytes.
  bool isInteger;
};

// Empty unless the runtime has images of the descriptor's type, format and access.
std::optional<PixelFormat> supportedFormat(const Runtime &runtime, const ze_image_desc_t &desc);

bool isSameFormat(const cl_image_format &first, const cl_image_format &second);

// Throws for a type that the driver does not have.
cl_mem_object_type openclImageType(ze_image_type_t type);

// An image that kernels may not write can have more formats.
cl_mem_flags openclImageAccess(const ze_image_desc_t &desc);

}  // namespace zeocl
