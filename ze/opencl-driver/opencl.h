// The boundary with OpenCL. Calls go through each object's own dispatch table, as an ICD loader's do.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_icd.h>

#include <memory>
#include <string>
#include <vector>

#include "api.h"

namespace zeocl {

// The functions of the runtime that made an object. Every OpenCL object starts with a pointer to them.
template <class Object>
const cl_icd_dispatch &cl(Object *object) {
  return **reinterpret_cast<const cl_icd_dispatch *const *>(object);
}

// Throws, naming the call, unless it succeeded.
inline void check(cl_int status, const char *call) {
  if (status == CL_SUCCESS) return;
  throw Error(ZE_RESULT_ERROR_UNKNOWN,
              std::string(call) + " failed with OpenCL error " + std::to_string(status));
}

struct Release {
  void operator()(cl_context object) const { cl(object).clReleaseContext(object); }
  void operator()(cl_command_queue object) const { cl(object).clReleaseCommandQueue(object); }
  void operator()(cl_program object) const { cl(object).clReleaseProgram(object); }
  void operator()(cl_kernel object) const { cl(object).clReleaseKernel(object); }
  void operator()(cl_event object) const { cl(object).clReleaseEvent(object); }
  void operator()(cl_mem object) const { cl(object).clReleaseMemObject(object); }
  void operator()(cl_sampler object) const { cl(object).clReleaseSampler(object); }
};

// Owned holds one reference to an OpenCL object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// The query helpers give zero, or nothing, for a question that the runtime does not answer.
template <class T, class Query, class... Subject>
T queryValue(Query query, Subject... subject) {
  T value{};
  if (query(subject..., sizeof(T), &value, nullptr) != CL_SUCCESS) return T{};
  return value;
}

template <class T, class Query, class... Subject>
std::vector<T> queryList(Query query, Subject... subject) {
  size_t bytes = 0;
  if (query(subject..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<T> values(bytes / sizeof(T));
  if (query(subject..., bytes, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <class Query, class... Subject>
std::string queryText(Query query, Subject... subject) {
  std::vector<char> text = queryList<char>(query, subject...);
  text.push_back(0);
  return text.data();
}

// Makes OpenCL's pair of calls, which count and then list. A failure gives an empty list.
template <class T, class Get, class... Subject>
std::vector<T> listAll(Get get, Subject... subject) {
  cl_uint count = 0;
  if (get(subject..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<T> values(count);
  if (get(subject..., count, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

// Throws, with the rest of a sentence about the runtime, if it lacks the function.
template <class Function>
Function extensionFunction(cl_platform_id platform, const char *name) {
  void *address = cl(platform).clGetExtensionFunctionAddressForPlatform(platform, name);
  if (address == nullptr) throw Error(ZE_RESULT_ERROR_UNINITIALIZED, std::string("lacks ") + name);
  return reinterpret_cast<Function>(address);
}

}  // namespace zeocl
