// Named fields of hardware layouts, and plain access to unaligned bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sim {

constexpr uint64_t kKiB = 1024;
constexpr uint64_t kMiB = 1024 * kKiB;
constexpr uint64_t kGiB = 1024 * kMiB;

// lowBits gives a mask of that many ones, from 0 to 64.
constexpr uint64_t lowBits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

constexpr int64_t signExtend(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

template <class T>
T load(const void *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(void *to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// Bits is a field of one dword. As in Intel's manuals, both ends are included.
struct Bits {
  unsigned high;
  unsigned low;

  [[nodiscard]] constexpr unsigned width() const { return high - low + 1; }
  [[nodiscard]] constexpr uint32_t of(uint32_t dword) const { return (dword >> low) & lowBits(width()); }
  [[nodiscard]] constexpr bool isSet(uint32_t dword) const { return of(dword) != 0; }
  // inPlace leaves the field unshifted, as suits an aligned offset.
  [[nodiscard]] constexpr uint32_t inPlace(uint32_t dword) const { return of(dword) << low; }
  // holding gives a dword with only this field set.
  [[nodiscard]] constexpr uint32_t holding(uint32_t value) const { return (value & lowBits(width())) << low; }
};

// Field is a field of a command or a state structure.
struct Field {
  unsigned dword;
  Bits bits;
};

// Address is an aligned address that fills two dwords but for its lowest bits.
struct Address {
  unsigned dword;
  unsigned lowestBit;
};

// An address space drops whatever bits its own GPU lacks.
constexpr unsigned kUsualAddressBits = 48;
constexpr unsigned kMostAddressBits = 57;

// Structure is a view of a command or a state structure. Dwords past its end read as zero.
class Structure {
 public:
  Structure(const uint32_t *dwords, size_t count) : dwords_(dwords), count_(count) {}

  [[nodiscard]] size_t size() const { return count_; }
  [[nodiscard]] uint32_t dword(size_t index) const { return index < count_ ? dwords_[index] : 0; }
  [[nodiscard]] uint64_t qword(size_t index) const { return dword(index) | uint64_t{dword(index + 1)} << 32; }
  [[nodiscard]] bool isSet(Field field) const { return (*this)[field] != 0; }
  [[nodiscard]] uint32_t inPlace(Field field) const { return field.bits.inPlace(dword(field.dword)); }
  uint32_t operator[](Field field) const { return field.bits.of(dword(field.dword)); }
  uint64_t operator[](Address address) const {
    return qword(address.dword) & lowBits(kMostAddressBits) & ~lowBits(address.lowestBit);
  }

  // from gives the structure that is embedded at a dword.
  [[nodiscard]] Structure from(size_t index) const {
    return index < count_ ? Structure(dwords_ + index, count_ - index) : Structure(dwords_, 0);
  }

 private:
  const uint32_t *dwords_;
  size_t count_;
};

}  // namespace sim
