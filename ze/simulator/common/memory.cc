#include "common/memory.h"

#include <algorithm>

#include "common/counters.h"
#include "common/stop.h"

namespace sim {

Window Memory::lookUp(uint64_t address) {
  const uint64_t plain = space_.withoutSign(address);
  std::optional<Mapping> mapping = space_.find(plain);
  if (!mapping) throw DeviceFault("nothing is mapped at " + hex(plain));
  mapping->window.start += address - plain;
  known_.push_back(*mapping);
  return mapping->window;
}

void Memory::refuse(uint64_t address, uint64_t size) {
  throw DeviceFault(std::to_string(size) + " bytes at " + hex(address) + " run past their mapping");
}

template <class Visit>
void Memory::eachPiece(uint64_t address, uint64_t size, Visit visit) {
  for (uint64_t done = 0; done < size;) {
    const uint64_t next = address + done;
    const Window found = window(next);
    const uint64_t piece = std::min(size - done, found.size - (next - found.start));
    visit(found.at(next), done, piece);
    done += piece;
  }
}

void Memory::read(uint64_t address, void *to, uint64_t size) {
  eachPiece(address, size, [to](const uint8_t *host, uint64_t done, uint64_t piece) {
    std::memcpy(static_cast<uint8_t *>(to) + done, host, piece);
  });
}

void Memory::write(uint64_t address, const void *from, uint64_t size) {
  eachPiece(address, size, [from](uint8_t *host, uint64_t done, uint64_t piece) {
    std::memmove(host, static_cast<const uint8_t *>(from) + done, piece);
  });
}

void Memory::copy(uint64_t to, uint64_t from, uint64_t size) {
  Counters::add(Counter::kBytesBlitted, size);
  eachPiece(from, size,
            [&](const uint8_t *host, uint64_t done, uint64_t piece) { write(to + done, host, piece); });
}

}  // namespace sim
