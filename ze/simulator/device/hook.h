// What the hooks share. Each takes the place of a function of the C library, whose name it has only as a
// symbol, since the headers declare some of them differently from one build to the next.
#pragma once

#include <dlfcn.h>

#include <cerrno>
#include <new>
#include <system_error>

namespace sim {

// original gives the function that a hook stands in for.
template <class Function>
Function *original(const char *name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

// answering runs a simulated call, and reports its failure as the C library does.
template <class Result, class Call>
Result answering(Result failure, Call call) noexcept {
  try {
    return call();
  } catch (const std::system_error &error) {
    errno = error.code().value();
  } catch (const std::bad_alloc &) {
    errno = ENOMEM;
  }
  return failure;
}

}  // namespace sim
