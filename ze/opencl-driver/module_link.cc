// Dynamic linking, and the variables of modules. A module that imports is built when it is linked, with a
// copy of the code of its libraries. Their variables stay in their own programs.
#include "module.h"
#include "spirv_edit.h"

namespace zeocl {
namespace {

// Built-in functions are imports too. They are overloaded, and so mangled, or have a reserved prefix.
bool mayBeBuiltIn(const std::string &name) {
  const auto startsWith = [&](const char *prefix) { return name.rfind(prefix, 0) == 0; };
  return startsWith("_") || startsWith("llvm.") || startsWith("intel_");
}

// The first of the modules that exports a name, or null.
std::shared_ptr<Module> exporterOf(const std::string &name, const Modules &modules) {
  const auto exportsIt = [&](const auto &module) { return module->description.exports.count(name) != 0; };
  const auto found = std::find_if(modules.begin(), modules.end(), exportsIt);
  return found != modules.end() ? *found : nullptr;
}

// The modules that one needs, directly or not. A library that is linked already brings its own.
Modules librariesFor(const std::shared_ptr<Module> &module, const Modules &offered, std::string &log) {
  Modules needed{module};
  const auto need = [&](const std::shared_ptr<Module> &library) {
    if (std::count(needed.begin(), needed.end(), library) == 0) needed.push_back(library);
  };
  std::set<std::string> missing;
  for (size_t i = 0; i < needed.size(); i++) {  // NOLINT(modernize-loop-convert): it grows.
    const auto user = needed[i];
    for (const auto &library : user->libraries) need(library);
    for (const std::string &name : user->description.imports) {
      if (exporterOf(name, user->libraries)) continue;
      const auto library = exporterOf(name, offered);
      if (library) {
        need(library);
      } else if (!mayBeBuiltIn(name)) {
        missing.insert(name);
      }
    }
  }
  for (const std::string &name : missing) log += "error: unresolved external symbol " + name + "\n";
  require(missing.empty(), ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
  needed.erase(needed.begin());
  return needed;
}

// Builds a module's program with its libraries' code. The ids of each follow those of the one before.
void compileWith(Module &module, const Modules &libraries, std::string &log) {
  std::vector<Code> parts{Code::parse(module.spirv)};
  Words borrowed;
  uint32_t firstId = parts[0].bound;
  for (const auto &library : libraries) {
    Code &part = parts.emplace_back(Code::parse(library->spirv));
    removeKernels(part);
    for (const Variable &variable : library->description.variables) borrowed.push_back(firstId + variable.id);
    firstId += part.bound;
  }
  compile(module, link(parts, Redefinition::kStaysPrivate), borrowed, log);
}

// Runs the kernel that withVariablesKernel added, and returns the addresses of the module's own variables.
std::vector<char *> exchangeAddresses(const Module &module, const std::vector<char *> &borrowed) {
  Runtime &runtime = module.runtime;
  const size_t own = module.description.variables.size();
  const size_t rows = own + borrowed.size();
  const Allocation memory(runtime, ZE_MEMORY_TYPE_HOST, nullptr, rows * sizeof(char *), 0);
  auto *table = reinterpret_cast<char **>(memory.base);
  std::copy(borrowed.begin(), borrowed.end(), table + own);
  const Owned<cl_kernel> kernel = module.newKernel(kVariablesKernel);
  runtime.transport->setPointer(kernel.get(), 0, table);
  runtime.runNow([&](Batch &batch) {
    const size_t one = 1;
    batch.enqueue("clEnqueueNDRangeKernel", cl(batch.queue).clEnqueueNDRangeKernel, kernel.get(), 1, nullptr,
                  &one, &one);
  });
  return {table, table + own};
}

// Null for each variable of a library that has not been located yet.
std::vector<char *> borrowedAddresses(const Module &module) {
  std::vector<char *> addresses;
  for (const auto &library : module.libraries) {
    const size_t end = addresses.size() + library->description.variables.size();
    for (const auto &variable : library->variables) addresses.push_back(variable->base);
    addresses.resize(end);
  }
  return addresses;
}

}  // namespace

void compileAlone(Module &module, const Code &code, std::string &log) {
  const auto &imports = module.description.imports;
  std::set<std::string> missing;
  std::remove_copy_if(imports.begin(), imports.end(), std::inserter(missing, missing.end()), mayBeBuiltIn);
  if (missing.empty()) {
    try {
      compile(module, code, {}, log);
      return adoptProgram(module);
    } catch (const Error &) {
      // Only the runtime can tell its built-in functions from those of C++.
      const auto isInLog = [&](const std::string &name) { return log.find(name) != std::string::npos; };
      std::copy_if(imports.begin(), imports.end(), std::inserter(missing, missing.end()), isInLog);
      if (missing.empty()) throw;
    }
  }
  module.hasImports = true;
  for (const std::string &name : missing) log += "warning: unresolved external symbol " + name + "\n";
}

// This cannot wait until somebody asks: PoCL initialises variables at a program's first launch, without a
// lock, and not at all if the program's binary was taken before that.
void adoptProgram(Module &module) {
  const auto &declared = module.description.variables;
  if (!declared.empty()) {
    const auto addresses = exchangeAddresses(module, borrowedAddresses(module));
    for (size_t i = 0; i < declared.size(); i++) {
      Block block;
      block.base = addresses[i];
      block.isVariable = true;
      block.owner = module.program;
      module.variables.push_back(
          std::make_shared<Allocation>(block, handleOf(module.device), declared[i].size));
      module.device.driver.heap.add(module.variables.back());
    }
  }
  module.isLinked = true;
}

void linkModules(const Modules &modules, std::string &log) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  // Modules can import from each other, so each step is done for all of them before the next.
  std::map<Module *, Modules> plans;
  for (const auto &module : modules) {
    require(&module->runtime == &modules[0]->runtime, ZE_RESULT_ERROR_INVALID_ARGUMENT);
    if (!module->isLinked) plans[module.get()] = librariesFor(module, modules, log);
  }
  for (const auto &[module, libraries] : plans) compileWith(*module, libraries, log);
  for (const auto &[module, libraries] : plans) {
    module->libraries = libraries;
    adoptProgram(*module);
  }
  for (const auto &[module, libraries] : plans) {
    const auto borrowed = borrowedAddresses(*module);
    if (!borrowed.empty()) exchangeAddresses(*module, borrowed);
  }
}

}  // namespace zeocl
