#pragma once

#include <cstdint>
#include <vector>

#include "common/address_space.h"
#include "common/bits.h"

namespace sim {

// Memory is one thread's way into an address space. Like a TLB, it remembers what it has looked up until
// it is told to forget. An access to an address that is not bound throws DeviceFault.
class Memory {
 public:
  explicit Memory(const AddressSpace &space) : space_(space) {}

  [[nodiscard]] const AddressSpace &space() const { return space_; }
  void forget() { known_.clear(); }

  // window gives the whole mapping that holds an address. Its start keeps the address's upper bits.
  Window window(uint64_t address) {
    for (const Mapping &mapping : known_) {
      if (address - mapping.window.start < mapping.window.size) return mapping.window;
    }
    return lookUp(address);
  }

  // at gives bytes that must lie in one mapping.
  uint8_t *at(uint64_t address, uint64_t size) {
    const Window found = window(address);
    if (!found.holds(address, size)) refuse(address, size);
    return found.at(address);
  }

  // These may cross from one mapping into the next.
  void read(uint64_t address, void *to, uint64_t size);
  void write(uint64_t address, const void *from, uint64_t size);
  void copy(uint64_t to, uint64_t from, uint64_t size);

  // These are atomic and ordered, for what the host and the GPU tell each other. The address is aligned.
  template <class T>
  T observe(uint64_t address) {
    return __atomic_load_n(reinterpret_cast<T *>(at(address, sizeof(T))), __ATOMIC_ACQUIRE);
  }
  template <class T>
  void publish(uint64_t address, T value) {
    __atomic_store_n(reinterpret_cast<T *>(at(address, sizeof(T))), value, __ATOMIC_RELEASE);
  }

 private:
  Window lookUp(uint64_t address);
  [[noreturn]] static void refuse(uint64_t address, uint64_t size);
  template <class Visit>
  void eachPiece(uint64_t address, uint64_t size, Visit visit);

  const AddressSpace &space_;
  std::vector<Mapping> known_;
};

}  // namespace sim
