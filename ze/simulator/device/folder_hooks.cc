// The C library's calls that list a folder, which may be one of the simulated tree.
#include <dirent.h>

#include "device/hook.h"
#include "device/machine.h"

extern "C" {
DIR *hookOpendir(const char *path) __asm__("opendir");
dirent *hookReaddir(DIR *stream) __asm__("readdir");
int hookClosedir(DIR *stream) __asm__("closedir");
}

namespace {

using sim::Tree;

// Listings are the entries of the simulated folders that are open. Each is known by a real
// stream on "/", so that the calls that have no hook find a stream that is safe to use.
class Listings {
 public:
  static Listings &get() {
    static auto *listings = new Listings();
    return *listings;
  }

  void open(DIR *stream, std::vector<dirent> entries) {
    const std::lock_guard lock(mutex_);
    listings_[stream].entries = std::move(entries);
    anyOpen_ = true;
  }

  // next gives nothing for a stream that is not simulated, and null at the end of one that is.
  std::optional<dirent *> next(DIR *stream) {
    if (!anyOpen_) return std::nullopt;
    const std::lock_guard lock(mutex_);
    const auto found = listings_.find(stream);
    if (found == listings_.end()) return std::nullopt;
    Listing &listing = found->second;
    return listing.given < listing.entries.size() ? &listing.entries[listing.given++] : nullptr;
  }

  void close(DIR *stream) {
    if (!anyOpen_) return;
    const std::lock_guard lock(mutex_);
    listings_.erase(stream);
    anyOpen_ = !listings_.empty();
  }

 private:
  struct Listing {
    std::vector<dirent> entries;
    size_t given = 0;
  };

  std::mutex mutex_;
  std::map<DIR *, Listing> listings_;
  std::atomic<bool> anyOpen_{false};
};

std::vector<dirent> entriesOf(const char *path) {
  const Tree &tree = sim::Machine::get().tree();
  const Tree::Found *folder = tree.find(path);
  if (folder == nullptr) sim::refuse(ENOENT);
  if (folder->second.kind != Tree::Kind::kFolder) sim::refuse(ENOTDIR);
  std::vector<dirent> entries;
  for (const Tree::Found *inside : tree.list(*folder)) {
    const std::string &name = inside->first;
    dirent &entry = entries.emplace_back();
    entry.d_ino = entries.size();
    entry.d_type = DT_UNKNOWN;
    name.copy(entry.d_name, sizeof entry.d_name - 1, name.rfind('/') + 1);
  }
  return entries;
}

}  // namespace

DIR *hookOpendir(const char *path) {
  static auto *const next = sim::original<decltype(hookOpendir)>("opendir");
  if (path == nullptr || !Tree::claims(path)) return next(path);
  return sim::answering<DIR *>(nullptr, [&] {
    std::vector<dirent> entries = entriesOf(path);
    DIR *stream = next("/");
    if (stream != nullptr) Listings::get().open(stream, std::move(entries));
    return stream;
  });
}

dirent *hookReaddir(DIR *stream) {
  static auto *const next = sim::original<decltype(hookReaddir)>("readdir");
  const std::optional<dirent *> simulated = Listings::get().next(stream);
  return simulated ? *simulated : next(stream);
}

int hookClosedir(DIR *stream) {
  static auto *const next = sim::original<decltype(hookClosedir)>("closedir");
  Listings::get().close(stream);
  return next(stream);
}
