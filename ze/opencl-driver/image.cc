#include "image.h"

#include "getters.h"

namespace zeocl {
namespace {

// Live knows the handles of one type that the application holds.
template <class T>
class Live {
 public:
  // Never destroyed: the application's threads may outlive main.
  static Live &all() {
    static auto *const live = new Live;
    return *live;
  }

  typename T::Handle add(const std::shared_ptr<T> &object) {
    const std::lock_guard lock(mutex_);
    objects_[object.get()] = object;
    return publish(object);
  }

  void destroy(typename T::Handle handle, const char *mistakeIfInFlight) {
    const std::lock_guard lock(mutex_);
    from<T>(handle).destroy(mistakeIfInFlight);
    objects_.erase(handle);
  }

  std::shared_ptr<T> find(const void *handle, const char *otherwise) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    if (found == objects_.end()) throw Error(ZE_RESULT_ERROR_INVALID_ARGUMENT, otherwise);
    return found->second;
  }

 private:
  std::mutex mutex_;
  std::map<const void *, std::shared_ptr<T>> objects_;
};

// A descriptor's fields for the dimensions that its type lacks are ignored.
Extent sizeOf(const ze_image_desc_t &desc) {
  switch (desc.type) {
    case ZE_IMAGE_TYPE_1DARRAY:
      return {desc.width, desc.arraylevels, 1};
    case ZE_IMAGE_TYPE_2D:
      return {desc.width, desc.height, 1};
    case ZE_IMAGE_TYPE_2DARRAY:
      return {desc.width, desc.height, desc.arraylevels};
    case ZE_IMAGE_TYPE_3D:
      return {desc.width, desc.height, desc.depth};
    default:
      return {desc.width, 1, 1};
  }
}

Extent largestSize(const Runtime &runtime, ze_image_type_t type) {
  const auto limits = imageLimits(runtime);
  ze_image_desc_t largest{};
  largest.type = type;
  largest.width = type == ZE_IMAGE_TYPE_3D ? limits.maxImageDims3D : limits.maxImageDims2D;
  largest.height = largest.width;
  largest.depth = largest.width;
  largest.arraylevels = limits.maxImageArraySlices;
  return sizeOf(largest);
}

// PoCL takes any height or depth that is not 0 for a dimension of the image.
cl_image_desc openclShape(const ze_image_desc_t &desc) {
  cl_image_desc shape{};
  shape.image_type = openclImageType(desc.type);
  shape.image_width = desc.width;
  if (desc.type != ZE_IMAGE_TYPE_1D && desc.type != ZE_IMAGE_TYPE_1DARRAY) shape.image_height = desc.height;
  if (desc.type == ZE_IMAGE_TYPE_3D) shape.image_depth = desc.depth;
  if (desc.type == ZE_IMAGE_TYPE_1DARRAY || desc.type == ZE_IMAGE_TYPE_2DARRAY) {
    shape.image_array_size = desc.arraylevels;
  }
  return shape;
}

// The two APIs use the name CLAMP for different modes.
cl_addressing_mode openclAddressing(ze_sampler_address_mode_t mode) {
  switch (mode) {
    case ZE_SAMPLER_ADDRESS_MODE_NONE:
      return CL_ADDRESS_NONE;
    case ZE_SAMPLER_ADDRESS_MODE_REPEAT:
      return CL_ADDRESS_REPEAT;
    case ZE_SAMPLER_ADDRESS_MODE_CLAMP:
      return CL_ADDRESS_CLAMP_TO_EDGE;
    case ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER:
      return CL_ADDRESS_CLAMP;
    case ZE_SAMPLER_ADDRESS_MODE_MIRROR:
      return CL_ADDRESS_MIRRORED_REPEAT;
    default:
      throw Error(ZE_RESULT_ERROR_INVALID_ENUMERATION);
  }
}

// A format that the runtime lacks has no filter. OpenCL does not blend integers.
void getImageProperties(ze_device_handle_t device, const ze_image_desc_t *desc, ze_image_properties_t *out) {
  const auto format = supportedFormat(*from<Device>(device).driver.runtime, deref(desc));
  auto &properties = cleared(out);
  if (!format) return;
  properties.samplerFilterFlags = ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT;
  if (!format->isInteger) properties.samplerFilterFlags |= ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR;
}

void createImage(ze_context_handle_t /*context*/, ze_device_handle_t device, const ze_image_desc_t *desc,
                 ze_image_handle_t *out) {
  auto &handle = deref(out);
  handle = Live<Image>::all().add(std::make_shared<Image>(from<Device>(device), deref(desc)));
}

void destroyImage(ze_image_handle_t image) {
  Live<Image>::all().destroy(image, "image destroyed while in flight");
}

void createSampler(ze_context_handle_t /*context*/, ze_device_handle_t device, const ze_sampler_desc_t *desc,
                   ze_sampler_handle_t *out) {
  auto &handle = deref(out);
  handle = Live<Sampler>::all().add(std::make_shared<Sampler>(from<Device>(device), deref(desc)));
}

void destroySampler(ze_sampler_handle_t sampler) {
  Live<Sampler>::all().destroy(sampler, "sampler destroyed while in flight");
}

}  // namespace

Image::Image(const Device &device, const ze_image_desc_t &desc)
    : DeviceObject(device),
      type(desc.type),
      writable((desc.flags & ZE_IMAGE_FLAG_KERNEL_WRITE) != 0),
      size(sizeOf(desc)) {
  Runtime &runtime = *device.driver.runtime;
  // The extensions are for planes, pitches, bindless images and memory of other APIs.
  const bool isPlain = desc.miplevels == 0 && desc.pNext == nullptr;
  require(runtime.hasImages() && isPlain, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  const auto supported = supportedFormat(runtime, desc);
  if (!supported) throw Error(ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  format = *supported;

  const Extent largest = largestSize(runtime, type);
  for (size_t i = 0; i < size.size(); i++) {
    require(size[i] != 0 && size[i] <= largest[i], ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  }
  const Region whole = region(nullptr);
  const size_t bytes = whole.pixels() * format.size;
  require(bytes <= runtime.maxAllocation, ZE_RESULT_ERROR_UNSUPPORTED_SIZE);

  const cl_image_desc shape = openclShape(desc);
  cl_context context = runtime.context.get();
  memory.reset(
      cl(context).clCreateImage(context, openclImageAccess(desc), &format.opencl, &shape, nullptr, nullptr));
  require(memory != nullptr, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  if (strictMode()) {
    const std::string poison(bytes, kPoison[0]);
    runtime.runNow([&](Batch &batch) { write(batch, whole, poison.data()); });
  }
}

Region Image::region(const ze_image_region_t *wanted) const {
  if (wanted == nullptr) return {{}, size};
  const Region box{{wanted->originX, wanted->originY, wanted->originZ},
                   {wanted->width, wanted->height, wanted->depth}};
  for (size_t i = 0; i < size.size(); i++) {
    require(box.origin[i] + box.size[i] <= size[i], ZE_RESULT_ERROR_INVALID_SIZE);
  }
  return box;
}

void Image::write(Batch &batch, const Region &region, const void *from) const {
  batch.enqueue("clEnqueueWriteImage", cl(batch.queue).clEnqueueWriteImage, memory.get(), CL_FALSE,
                region.origin.data(), region.size.data(), /*row pitch*/ 0, /*slice pitch*/ 0, from);
}

void Image::read(Batch &batch, const Region &region, void *to) const {
  batch.enqueue("clEnqueueReadImage", cl(batch.queue).clEnqueueReadImage, memory.get(), CL_FALSE,
                region.origin.data(), region.size.data(), /*row pitch*/ 0, /*slice pitch*/ 0, to);
}

Sampler::Sampler(const Device &device, const ze_sampler_desc_t &desc) : DeviceObject(device) {
  const Runtime &runtime = *device.driver.runtime;
  require(runtime.hasImages(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  require(desc.filterMode <= ZE_SAMPLER_FILTER_MODE_LINEAR, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  const cl_filter_mode filter =
      desc.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
  const cl_addressing_mode addressing = openclAddressing(desc.addressMode);
  const cl_bool normalized = desc.isNormalized != 0 ? CL_TRUE : CL_FALSE;
  const bool tiles = addressing == CL_ADDRESS_REPEAT || addressing == CL_ADDRESS_MIRRORED_REPEAT;
  if (tiles && normalized == CL_FALSE) {
    throw Error(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a sampler that repeats needs normalized coordinates");
  }
  cl_context context = runtime.context.get();
  cl_int status = CL_SUCCESS;
  sampler.reset(cl(context).clCreateSampler(context, normalized, addressing, filter, &status));
  check(status, "clCreateSampler");
}

ze_device_image_properties_t imageLimits(const Runtime &runtime) {
  ze_device_image_properties_t limits{};
  if (!runtime.hasImages()) return limits;
  const auto pixels = [&](cl_device_info name) { return runtime.info<size_t>(name); };
  limits.maxImageDims2D = std::min(pixels(CL_DEVICE_IMAGE2D_MAX_WIDTH), pixels(CL_DEVICE_IMAGE2D_MAX_HEIGHT));
  limits.maxImageDims1D = limits.maxImageDims2D;
  limits.maxImageDims3D = std::min({pixels(CL_DEVICE_IMAGE3D_MAX_WIDTH), pixels(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                                    pixels(CL_DEVICE_IMAGE3D_MAX_DEPTH)});
  limits.maxImageArraySlices = runtime.info<size_t>(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  limits.maxSamplers = runtime.info<cl_uint>(CL_DEVICE_MAX_SAMPLERS);
  limits.maxReadImageArgs = runtime.info<cl_uint>(CL_DEVICE_MAX_READ_IMAGE_ARGS);
  limits.maxWriteImageArgs = runtime.info<cl_uint>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS);
  return limits;
}

std::shared_ptr<Image> imageArgument(const void *handle) {
  return Live<Image>::all().find(handle, "a kernel's argument is not one of this driver's images");
}

std::shared_ptr<Sampler> samplerArgument(const void *handle) {
  return Live<Sampler>::all().find(handle, "a kernel's argument is not one of this driver's samplers");
}

}  // namespace zeocl

using namespace zeocl;

void ddi::install(ze_image_dditable_t &table) {
  table.pfnGetProperties = entry<getImageProperties>;
  table.pfnCreate = entry<createImage>;
  table.pfnDestroy = entry<destroyImage>;
}

void ddi::install(ze_sampler_dditable_t &table) {
  table.pfnCreate = entry<createSampler>;
  table.pfnDestroy = entry<destroySampler>;
}
