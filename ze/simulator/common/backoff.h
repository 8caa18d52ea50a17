#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace sim {

// Backoff paces a loop that polls memory, which the host can write without telling anyone.
// Sleeping an eighth of the time waited so far keeps short waits short and long ones cheap.
class Backoff {
 public:
  [[nodiscard]] std::chrono::nanoseconds waited() const { return std::chrono::steady_clock::now() - start_; }

  void pause() const {
    using namespace std::chrono_literals;
    std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited() / 8, 10us, 2ms));
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace sim
