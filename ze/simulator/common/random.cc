#include "common/random.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace sim {
namespace {

// Every thread starts by spoiling its registers, so garbage is copied from a pool that stays in the cache.
constexpr size_t kPieceBytes = 4096;
using Pool = std::array<uint8_t, 2 * kPieceBytes>;

Pool makePool() {
  Pool pool{};
  Random random(0);
  for (uint8_t &byte : pool) byte = static_cast<uint8_t>(random.next());
  return pool;
}

}  // namespace

void Random::spoil(uint8_t *bytes, size_t size) {
  static const Pool pool = makePool();
  for (size_t done = 0; done < size; done += kPieceBytes) {
    // The compiler would turn a memcpy of a bounded size into a string instruction, which is slower.
    std::memmove(bytes + done, &pool[below(kPieceBytes)], std::min(kPieceBytes, size - done));
  }
}

}  // namespace sim
