#include "rig.h"

namespace sim::test {
namespace {

constexpr uint64_t kPage = 4096;
constexpr AddressSpace::Hold kStrong = AddressSpace::Hold::kStrong;

// Against a table with an entry for each page.
TEST(memoryBindingsSplitAndReplaceEachOther) {
  constexpr uint32_t kPages = 32;
  const std::shared_ptr<Buffer> buffer = Buffer::allocate(2 * kPage * kPages);
  AddressSpace space;
  std::vector<uint8_t *> table(kPages);
  Random random(1);
  for (int step = 0; step < 500; step++) {
    const uint32_t first = random.below(kPages);
    const uint32_t count = 1 + random.below(kPages - first);
    const uint64_t offset = random.below(kPages) * kPage;
    const bool binds = random.below(2) == 0;
    if (binds) {
      space.bind(first * kPage, count * kPage, buffer, offset, kStrong);
    } else {
      space.unbind(first * kPage, count * kPage);
    }
    for (uint32_t i = 0; i < count; i++)
      table[first + i] = binds ? buffer->data() + offset + i * kPage : nullptr;
    for (uint32_t page = 0; page < kPages; page++) {
      const std::optional<Mapping> found = space.find(page * kPage);
      EXPECT((found ? found->window.at(page * kPage) : nullptr) == table[page]);
    }
  }
}

TEST(memoryWeakBindingEndsWithItsBuffer) {
  AddressSpace space;
  std::atomic<uint64_t> used{0};
  std::shared_ptr<Buffer> buffer = Buffer::allocate(kPage, &used);
  space.bind(kPage, kPage, buffer, 0, AddressSpace::Hold::kWeak);
  Memory memory(space);
  memory.publish<uint32_t>(kPage, 7);
  buffer.reset();
  EXPECT(memory.observe<uint32_t>(kPage) == 7 && used == kPage);  // work in flight keeps the pages
  memory.forget();
  EXPECT(used == 0);
  EXPECT(throws<DeviceFault>("0x1000", [&] { memory.observe<uint32_t>(kPage); }));
}

TEST(memoryCopiesCrossMappingsAndIgnoreTheSign) {
  constexpr uint64_t kHigh = 0x800000000000;
  constexpr uint64_t kSignExtended = 0xffff800000000000;
  AddressSpace space;
  space.bind(kSignExtended, kPage, Buffer::allocate(kPage), 0, kStrong);
  space.bind(kHigh + kPage, kPage, Buffer::allocate(kPage), 0, kStrong);
  Memory memory(space);
  const uint64_t value = 0x1122334455667788;
  memory.write(kHigh, &value, sizeof value);
  memory.copy(kSignExtended + kPage - 4, kSignExtended, sizeof value);
  EXPECT(memory.observe<uint32_t>(kHigh + kPage - 4) == 0x55667788 &&
         memory.observe<uint32_t>(kHigh + kPage) == 0x11223344);
  EXPECT(throws<DeviceFault>("nothing is mapped",
                             [&] { memory.write(kHigh + 2 * kPage - 4, &value, sizeof value); }));
}

// PVC keeps device memory in the upper half of 57 bits.
TEST(memoryOfPvcTellsApartAddressesThatShareTheirLow48Bits) {
  constexpr uint64_t kHigh = 0x0100000000000000;
  constexpr uint64_t kSignExtended = 0xff00000000000000;
  AddressSpace space(findGpu("pvc")->generation.addressBits);
  space.bind(kPage, kPage, Buffer::allocate(kPage), 0, kStrong);
  space.bind(kSignExtended + kPage, kPage, Buffer::allocate(kPage), 0, kStrong);
  Memory memory(space);
  memory.publish<uint32_t>(kHigh + kPage, 1);
  memory.publish<uint32_t>(kPage, 2);
  EXPECT(memory.observe<uint32_t>(kSignExtended + kPage) == 1 && memory.observe<uint32_t>(kPage) == 2);
}

}  // namespace
}  // namespace sim::test
