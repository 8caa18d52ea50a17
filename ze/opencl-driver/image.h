// Images and samplers.
#pragma once

#include "driver.h"
#include "image_format.h"

namespace zeocl {

// Region is a box of pixels. In both APIs, an array's layers are its last dimension.
struct Region {
  [[nodiscard]] size_t pixels() const { return size[0] * size[1] * size[2]; }

  Extent origin;
  Extent size;
};

// DeviceObject is what images and samplers have in common.
struct DeviceObject : Resource {
  explicit DeviceObject(const Device &device) : device(device) {}

  const Device &device;
};

struct Image : DeviceObject {
  using Handle = ze_image_handle_t;

  Image(const Device &device, const ze_image_desc_t &desc);

  // All of the image for null. Throws unless the region lies inside.
  [[nodiscard]] Region region(const ze_image_region_t *wanted) const;
  // The memory holds the region's rows with no gaps, and must outlive the batch.
  void write(Batch &batch, const Region &region, const void *from) const;
  void read(Batch &batch, const Region &region, void *to) const;

  ze_image_type_t type;
  bool writable;  // By kernels. Copies may write any image.
  Extent size;
  PixelFormat format{};
  Owned<cl_mem> memory;
};

struct Sampler : DeviceObject {
  using Handle = ze_sampler_handle_t;

  Sampler(const Device &device, const ze_sampler_desc_t &desc);

  Owned<cl_sampler> sampler;
};

// All zero for a runtime with no images.
ze_device_image_properties_t imageLimits(const Runtime &runtime);

// These two take a kernel's argument, which could be any bytes. They throw unless it is a live object.
std::shared_ptr<Image> imageArgument(const void *handle);
std::shared_ptr<Sampler> samplerArgument(const void *handle);

}  // namespace zeocl
