// Linked modules, and the variables of modules.
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "harness.h"

using namespace harness;

namespace {

constexpr auto kLinkFailure = ZE_RESULT_ERROR_MODULE_LINK_FAILURE;

// What the kernels give at their first launch.
constexpr uint32_t kFirstOwn = 11;
constexpr uint32_t kFirstUse = 1031;

Words library(const std::string &from = "", const std::string &to = "") {
  return assembleText(source("library.spvasm", from, to));
}

Words user(const std::string &from = "", const std::string &to = "") {
  return assembleText(source("user.spvasm", from, to));
}

struct Linker : Rig {
  ze_module_handle_t built(const Words &spirv) {
    OK(build(spirv));
    return module;
  }

  ze_result_t buildTogether(const std::vector<Words> &parts) {
    std::vector<size_t> sizes;
    std::vector<const uint8_t *> inputs;
    for (const Words &part : parts) {
      sizes.push_back(part.size() * sizeof part[0]);
      inputs.push_back(reinterpret_cast<const uint8_t *>(part.data()));
    }
    auto program = typed<ze_module_program_exp_desc_t>(ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
    program.count = parts.size();
    program.inputSizes = sizes.data();
    program.pInputModules = inputs.data();
    auto desc = typed<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
    desc.pNext = &program;
    return build(desc);
  }

  ze_result_t link(std::vector<ze_module_handle_t> modules) {
    ze_module_build_log_handle_t handle = nullptr;
    const ze_result_t result = zeModuleDynamicLink(modules.size(), modules.data(), &handle);
    takeLog(handle);
    return result;
  }

  // Runs one item of a kernel, and returns what it wrote.
  uint32_t call(ze_module_handle_t owner, const char *name) {
    module = owner;
    auto *made = kernel(name, data);
    OK(launch(made, 1));
    run();
    OK(zeKernelDestroy(made));
    return *data;
  }

  // A new module from the native binary of another.
  ze_module_handle_t reloaded(ze_module_handle_t original) {
    size_t size = 0;
    OK(zeModuleGetNativeBinary(original, &size, nullptr));
    std::vector<uint8_t> binary(size);
    OK(zeModuleGetNativeBinary(original, &size, binary.data()));
    OK(build(binary.data(), size, ZE_MODULE_FORMAT_NATIVE));
    return module;
  }

  uint32_t *data = zeroes(2);
};

uint32_t *variable(ze_module_handle_t module, const char *name, size_t words) {
  size_t size = 0;
  void *pointer = nullptr;
  OK(zeModuleGetGlobalPointer(module, name, &size, &pointer));
  EXPECT(size == words * sizeof(uint32_t));
  return static_cast<uint32_t *>(pointer);
}

bool hasImports(ze_module_handle_t module) {
  auto properties = typed<ze_module_properties_t>(ZE_STRUCTURE_TYPE_MODULE_PROPERTIES);
  OK(zeModuleGetProperties(module, &properties));
  return (properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS) != 0;
}

bool isUnlinked(ze_module_handle_t module) {
  auto desc = typed<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  desc.pKernelName = "use";
  ze_kernel_handle_t kernel = nullptr;
  return zeKernelCreate(module, &desc, &kernel) == ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED;
}

TEST(apiLinkVariablesAreDeviceMemory) {
  Linker rig;
  auto *module = rig.built(library());
  uint32_t *table = variable(module, "table", 2);
  rig.copy(rig.data, table, 2);
  rig.barrier();
  rig.fill(table, 500, 2);
  rig.barrier();
  OK(rig.launch(rig.kernel("own", table + 1), 1));
  rig.run();
  EXPECT(holds(rig.data, {10, 20}));
  Words pageable(2);
  rig.copy(pageable.data(), table, 2);
  rig.run();
  EXPECT(pageable == Words{500, 501});
  EXPECT(zeMemFree(rig.context, table) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
  for (const char *name : {"absent", "count", ""}) {
    EXPECT(zeModuleGetGlobalPointer(module, name, nullptr, nullptr) == ZE_RESULT_ERROR_INVALID_GLOBAL_NAME);
  }
  EXPECT(zeModuleGetGlobalPointer(module, "step", nullptr, nullptr) == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  uint32_t kernels = 0;
  OK(zeModuleGetKernelNames(module, &kernels, nullptr));
  EXPECT(kernels == 1);
}

TEST(apiLinkStatically) {
  Linker rig;
  OK(rig.buildTogether({user(), library()}));
  EXPECT(!hasImports(rig.module));
  EXPECT(rig.call(rig.module, "use") == kFirstUse);
  EXPECT(rig.call(rig.module, "own") == kFirstOwn + 1);
  EXPECT(rig.buildTogether({user(), library(), library()}) == kLinkFailure);
  EXPECT(rig.logged("table is defined twice"));
  EXPECT(rig.buildTogether({user("\"table\"", "\"step\""), library()}) == kLinkFailure);
  EXPECT(rig.logged("step is declared with two different types"));
}

TEST(apiLinkSharesTheVariablesOfALibrary) {
  Linker rig;
  auto *first = rig.built(user());
  auto *second = rig.built(user());
  auto *shared = rig.built(library());
  EXPECT(hasImports(first) && !hasImports(shared));
  OK(rig.link({first, shared}));
  OK(rig.link({shared, second, first}));
  EXPECT(rig.call(first, "use") == kFirstUse);
  EXPECT(rig.call(second, "use") == kFirstUse + 1);
  EXPECT(rig.call(shared, "own") == kFirstOwn + 2);
  rig.fill(variable(shared, "table", 2), 100, 2);
  rig.fill(variable(first, "mine", 1), 0, 1);
  rig.run();
  EXPECT(rig.call(first, "use") == 204);
  EXPECT(rig.call(second, "use") == 1205);
}

// The library's count of calls is now the user's variable, which starts at 1000.
TEST(apiLinkModulesThatImportFromEachOther) {
  Linker rig;
  std::string text = source("library.spvasm", "%buffer CrossWorkgroup %zero", "%buffer CrossWorkgroup");
  text.insert(text.find("OpDecorate"), "OpDecorate %calls LinkageAttributes \"mine\" Import\n");
  auto *first = rig.built(user());
  auto *second = rig.built(assembleText(text));
  OK(rig.link({first, second}));
  EXPECT(rig.call(second, "own") == 1011);
  EXPECT(rig.call(first, "use") == 1012 + 20 + 1002);
  OK(zeModuleDestroy(first));
  OK(zeModuleDestroy(second));
}

// A mangled name could be one of the runtime's built-in functions, so it takes another path.
TEST(apiLinkNamesWhatIsMissing) {
  Linker rig;
  for (const std::string name : {"absent", "_Z6absentv"}) {
    const std::string quoted = "\"" + name + "\"";
    OK(rig.buildTogether({user("\"count\"", quoted), library()}));
    auto *module = rig.module;
    EXPECT(rig.logged("unresolved external symbol " + name) && isUnlinked(module));
    EXPECT(rig.link({module}) == kLinkFailure);
    EXPECT(rig.logged(name) && isUnlinked(module));
    OK(rig.link({module, rig.built(library("\"count\"", quoted))}));
    EXPECT(rig.call(module, "use") == kFirstUse);
    // The function counts in its own module, which has other variables of the same names.
    EXPECT(rig.call(module, "own") == kFirstOwn);
  }
}

TEST(cacheIsSharedByProcessesThatBuildAtOnce) {
  const std::string cache = temporaryFolder();
  setenv("POCL_CACHE_DIR", cache.c_str(), 1);
  for (int process = 0; process < 3; process++) {
    const pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) _exit(inChild(apiLinkNamesWhatIsMissing).status == 0 ? 0 : 1);
  }
  int failed = 0;
  for (int status = 0; wait(&status) > 0;) failed += status != 0 ? 1 : 0;
  std::filesystem::remove_all(cache);
  EXPECT(failed == 0);
}

// With nothing to run, the middle module is never built alone, so nothing shows that its import is no
// built-in.
TEST(apiLinkThroughALibraryWithNoKernel) {
  const Words middle = assembleText(R"(
      OpCapability Addresses OpCapability Linkage OpCapability Kernel
      OpMemoryModel Physical64 OpenCL
      OpDecorate %inner LinkageAttributes "_Z6absentv" Import
      OpDecorate %outer LinkageAttributes "count" Export
      %uint = OpTypeInt 32 0
      %type = OpTypeFunction %uint
      %inner = OpFunction %uint None %type OpFunctionEnd
      %outer = OpFunction %uint None %type
      %entry = OpLabel
      %counted = OpFunctionCall %uint %inner
      OpReturnValue %counted
      OpFunctionEnd)");
  Linker rig;
  auto *first = rig.built(user());
  OK(rig.link({first, rig.built(middle), rig.built(library("\"count\"", "\"_Z6absentv\""))}));
  EXPECT(rig.call(first, "use") == kFirstUse);
}

TEST(apiLinkNativeBinaries) {
  Linker rig;
  auto *original = rig.built(library());
  auto *copy = rig.reloaded(original);
  auto *importer = rig.reloaded(rig.built(user()));
  EXPECT(isUnlinked(importer));
  OK(rig.link({importer, copy}));
  EXPECT(rig.call(importer, "use") == kFirstUse);
  EXPECT(rig.call(copy, "own") == kFirstOwn + 1);
  EXPECT(rig.call(original, "own") == kFirstOwn);
}

TEST(strictLinkedLibraryMustOutliveItsUsers) {
  Linker rig;
  auto *shared = rig.built(library());
  OK(rig.link({rig.built(user()), shared}));
  auto *use = rig.kernel("use", rig.data);
  auto *go = rig.newEvent();
  rig.barrier(nullptr, go);
  OK(rig.launch(use, 1));
  rig.submit();
  EXPECT(zeModuleDestroy(shared) == ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  OK(zeEventHostSignal(go));
  OK(zeCommandQueueSynchronize(rig.queue, kForever));
  OK(zeModuleDestroy(shared));
  rig.list = rig.newList();
  EXPECT(rig.launch(use, 1) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

}  // namespace
