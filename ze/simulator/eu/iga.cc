#include "eu/iga.h"

#include <dlfcn.h>

#include "common/bits.h"
#include "common/stop.h"

namespace sim {
namespace {

// No distribution packages IGA's header, so these declare the three calls that we make.

struct ContextOptions {
  size_t size;
  uint32_t platform;
};

struct DisassemblyOptions {
  uint32_t size;
  uint32_t format;
  std::array<uint32_t, 4> unused;
};

constexpr uint32_t kNumericLabels = 1U << 0;
constexpr uint32_t kHexadecimalFloats = 1U << 2;

using CreateContext = int(const ContextOptions *, void **context);
using ReleaseContext = int(void *context);
using Disassemble = int(void *context, const DisassemblyOptions *, const void *bytes, void *nameLabel,
                        void *labelData, char **text);

template <class Function>
Function *symbol(void *library, const char *name) {
  void *found = dlsym(library, name);
  if (found == nullptr) throw NotModelled(std::string("the IGA library lacks ") + name);
  return reinterpret_cast<Function *>(found);
}

}  // namespace

Iga::Iga(const Generation &generation) {
  const ContextOptions options{sizeof options, generation.igaPlatform};
  for (const char *name : {"libiga64.so.2", "libiga64.so.1"}) {
    library_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) continue;
    if (symbol<CreateContext>(library_, "iga_context_create")(&options, &context_) == 0) return;
  }
  throw NotModelled("Intel's compiler has no libiga64.so.2 or libiga64.so.1 here that knows this GPU");
}

Iga::~Iga() {
  auto *release = reinterpret_cast<ReleaseContext *>(dlsym(library_, "iga_context_release"));
  if (release != nullptr) release(context_);
}

std::string Iga::disassemble(const InstructionBytes &bytes) {
  const DisassemblyOptions options{sizeof options, kNumericLabels | kHexadecimalFloats, {}};
  char *text = nullptr;
  auto *call = symbol<Disassemble>(library_, "iga_context_disassemble_instruction");
  if (call(context_, &options, bytes.data(), nullptr, nullptr, &text) != 0 || text == nullptr) {
    throw NotModelled("an instruction that IGA refuses: " + hex(load<uint64_t>(bytes.data())) + " " +
                      hex(load<uint64_t>(&bytes[sizeof(uint64_t)])));
  }
  return text;
}

}  // namespace sim
