// The boundary with Level Zero: errors, handles and the shapes of its queries.
#pragma once

#include <level_zero/ze_api.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace zeocl {

// Extent is a size, a count or a place in x, y and z.
using Extent = std::array<size_t, 3>;

// Error ends the current API call with a result. Its text, if any, goes to stderr.
struct Error : std::runtime_error {
  explicit Error(ze_result_t result, const std::string &why = "") : std::runtime_error(why), result(result) {}
  ze_result_t result;
};

// Writes a line on stderr, under the library's name.
void say(const std::string &line);
// Empty for a variable that is not set.
std::string environment(const char *name);
// Whether ZE_OPENCL_STRICT asks the driver to be as unkind as the specification allows.
bool strictMode();

// Ends the current API call with a result, unless a condition holds.
inline void require(bool ok, ze_result_t otherwise) {
  if (!ok) throw Error(otherwise);
}

// A rule that real drivers leave unchecked, and that only strict mode enforces.
void strictlyRequire(bool ok, ze_result_t otherwise, const char *mistake);

// Turns the exception being handled into a result.
ze_result_t currentFailure();

// Entry takes a function's type apart, so that `call` can have the same parameters.
template <auto Function>
struct Entry;

template <class Result, class... Args, Result (*Function)(Args...)>
struct Entry<Function> {
  static ze_result_t call(Args... args) {
    try {
      if constexpr (std::is_void_v<Result>) {
        Function(args...);
        return ZE_RESULT_SUCCESS;
      } else {
        return Function(args...);
      }
    } catch (const std::exception &) {
      return currentFailure();
    }
  }
};

// entry<f> is f as the loader calls it: it returns a result and throws nothing.
template <auto Function>
constexpr auto entry = &Entry<Function>::call;

// Follows a pointer from the application, which may be null.
template <class T>
T &deref(T *pointer) {
  require(pointer != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  return *pointer;
}

// The object behind a handle. A handle is its object's address, and T::Handle is its type.
template <class T>
T &from(typename T::Handle handle) {
  require(handle != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  return *reinterpret_cast<T *>(handle);
}

template <class T>
typename T::Handle handleOf(T &object) {
  return reinterpret_cast<typename T::Handle>(&object);
}

// Resource is an object that commands may use. The application's handle is one owner and each command
// is another, so destroying it too early is never a use after free inside the driver.
struct Resource {
  std::shared_ptr<Resource> application;  // The object itself, until the application destroys it.
  std::atomic<int> inFlight{0};           // How many submitted commands use it.
  std::atomic<bool> destroyed{false};
  std::atomic<bool> awaited{false};  // The host waits for inFlight to reach 0.

  void requireIdle(const char *mistake) const {
    strictlyRequire(inFlight == 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, mistake);
  }

  void destroy(const char *mistakeIfInFlight) {
    requireIdle(mistakeIfInFlight);
    destroyed = true;
    // This may be the last owner, so the object must not go before the function ends.
    const auto last = std::move(application);
  }
};

// Makes the application an owner of a new object, and returns the handle for it.
template <class T>
typename T::Handle publish(const std::shared_ptr<T> &object) {
  object->application = object;
  return handleOf(*object);
}

// Makes the caller an owner of the object behind a handle.
template <class T>
std::shared_ptr<T> share(typename T::Handle handle) {
  return std::static_pointer_cast<T>(from<T>(handle).application);
}

// Answers a two-call query: first how many there are, then as many as fit.
template <class T, class Fill>
void enumerate(size_t available, uint32_t *count, T *out, Fill fill) {
  if (deref(count) == 0 || out == nullptr) {
    *count = available;
    return;
  }
  *count = std::min<size_t>(*count, available);
  for (uint32_t i = 0; i < *count; i++) fill(out[i], i);
}

// The structure of a type in a chain of extensions, or null. `chain` is a pNext.
template <class Extension, class Void>
Extension *findExtension(Void *chain, uint32_t type) {
  for (const void *link = chain; link != nullptr; link = static_cast<const ze_base_desc_t *>(link)->pNext) {
    // Read as a number, since a newer type lies outside the enumeration of older headers.
    uint32_t linkType = 0;
    std::memcpy(&linkType, link, sizeof linkType);
    if (linkType == type) return static_cast<Extension *>(const_cast<Void *>(link));
  }
  return nullptr;
}

// Zeroes a structure but for its type and its extension chain.
template <class Properties>
Properties &cleared(Properties *properties) {
  Properties blank{};
  blank.stype = deref(properties).stype;
  blank.pNext = properties->pNext;
  *properties = blank;
  return *properties;
}

// Copies as much as fits, and always ends it with a NUL.
inline void copyText(std::string_view text, char *out, size_t capacity) {
  const size_t length = text.copy(out, capacity - 1);
  out[length] = 0;
}

// Answers a two-call query for a string; the size counts the NUL.
void returnText(const std::string &text, size_t *size, char *out);

inline size_t roundUp(size_t n, size_t multiple) { return (n + multiple - 1) / multiple * multiple; }

inline bool isPowerOfTwo(size_t n) { return n != 0 && (n & (n - 1)) == 0; }

}  // namespace zeocl
