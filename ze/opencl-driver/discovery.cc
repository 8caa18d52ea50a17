// Finds OpenCL runtimes from their .icd files. An ICD loader reads one folder only, keeps quiet about a
// library that will not load, and would load two copies of PoCL, whose plug-ins then bind to the wrong one.
#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "runtime.h"

namespace zeocl {
namespace {

namespace fs = std::filesystem;

// A place is a folder of .icd files, one such file, or a library, as in OCL_ICD_VENDORS.
std::vector<std::string> librariesAt(const fs::path &place) {
  std::set<fs::path> files;
  if (place.extension() == ".icd") {
    files.insert(place);
  } else if (place.filename().string().find(".so") != std::string::npos) {
    return {place};
  }
  std::error_code absent;
  for (const auto &file : fs::directory_iterator(place, absent)) {
    if (file.path().extension() == ".icd") files.insert(file.path());
  }
  std::vector<std::string> libraries;
  for (const fs::path &file : files) {
    std::ifstream text(file);
    std::string line;
    text >> std::ws;
    if (!std::getline(text, line)) continue;
    const size_t trimmedLength = line.find_last_not_of(" \t\r") + 1;
    libraries.push_back(line.substr(0, trimmedLength));
  }
  return libraries;
}

// Of two libraries with one name, the first wins.
std::vector<std::string> vendorLibraries() {
  const std::string chosen = environment("OCL_ICD_VENDORS");
  const std::string system = chosen.empty() ? "/etc/OpenCL/vendors" : "";
  std::vector<std::string> libraries;
  std::set<std::string> names;
  for (const std::string &place : {chosen, environment("ZE_OPENCL_VENDORS"), system}) {
    for (const std::string &library : librariesAt(place)) {
      const std::string file = fs::path(library).filename();
      const std::string name = file.substr(0, file.find(".so"));
      const bool isNew = names.insert(name).second;
      if (isNew) libraries.push_back(library);
    }
  }
  return libraries;
}

using GetPlatforms = decltype(&clGetPlatformIDs);

// Null for a library that is not an OpenCL runtime.
GetPlatforms platformGetterOf(void *library) {
  using LookUp = void *(*)(const char *);
  const auto lookUp = reinterpret_cast<LookUp>(dlsym(library, "clGetExtensionFunctionAddress"));
  if (lookUp == nullptr) return nullptr;
  return reinterpret_cast<GetPlatforms>(lookUp("clIcdGetPlatformIDsKHR"));
}

// Search collects the usable devices of one type, and the reason against everything else that it tried.
struct Search {
  std::string typeName;  // "cpu" or "gpu".
  std::vector<std::unique_ptr<Runtime>> found;
  std::string reasons;

  void reject(const std::string &reason) {
    if (!reasons.empty()) reasons += "; ";
    reasons += reason;
  }

  void tryLibrary(const std::string &library) {
    void *loaded = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (loaded == nullptr) return reject(std::string("cannot load ") + dlerror());
    const GetPlatforms getPlatforms = platformGetterOf(loaded);
    if (getPlatforms == nullptr) return reject(library + " is not an OpenCL runtime");

    const cl_device_type type = typeName == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    bool hasDevice = false;
    for (auto *platform : listAll<cl_platform_id>(getPlatforms)) {
      for (auto *device : listAll<cl_device_id>(cl(platform).clGetDeviceIDs, platform, type)) {
        hasDevice = true;
        tryDevice(platform, device);
      }
    }
    if (!hasDevice) reject(library + " has no " + typeName + " device");
  }

  void tryDevice(cl_platform_id platform, cl_device_id device) {
    try {
      found.push_back(std::make_unique<Runtime>(platform, device));
    } catch (const Error &error) {
      reject("runtime " + runtimeName(platform, device) + " " + error.what());
    }
  }
};

}  // namespace

std::vector<std::unique_ptr<Runtime>> discoverRuntimes() {
  std::string type = environment("ZE_OPENCL_DEVICE_TYPE");
  if (type.empty()) type = "cpu";
  if (type != "cpu" && type != "gpu") {
    throw Error(ZE_RESULT_ERROR_UNINITIALIZED, "ZE_OPENCL_DEVICE_TYPE is \"" + type + "\"; want cpu or gpu");
  }
  Search search;
  search.typeName = type;
  for (const std::string &library : vendorLibraries()) search.tryLibrary(library);
  if (search.found.empty()) {
    if (search.reasons.empty()) search.reject("no OpenCL runtime is installed");
    throw Error(ZE_RESULT_ERROR_UNINITIALIZED, "no usable OpenCL " + type + " device: " + search.reasons);
  }
  return std::move(search.found);
}

}  // namespace zeocl
