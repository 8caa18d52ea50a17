#include "device/tree.h"

#include <algorithm>
#include <filesystem>

namespace sim {
namespace {

namespace fs = std::filesystem;

// Each stands for every path that begins with it. /dev/dxg is WSL's GPU, and /dev/accel an NPU.
constexpr std::string_view kClaimed[] = {
    "/dev/dri",      "/dev/dxg",         "/dev/accel",
    "/sys/bus/pci",  "/sys/class/drm",   "/sys/class/intel_pmt",
    "/sys/dev/char", "/sys/devices/pci",
};

}  // namespace

bool Tree::claims(std::string_view path) {
  return std::any_of(std::begin(kClaimed), std::end(kClaimed),
                     [&](std::string_view prefix) { return path.substr(0, prefix.size()) == prefix; });
}

void Tree::add(const std::string &path, Entry entry) {
  entries_[path] = std::move(entry);
  for (fs::path above = fs::path(path).parent_path(); above != "/"; above = above.parent_path()) {
    entries_.try_emplace(above);
  }
}

void Tree::addFile(const std::string &path, const std::string &content) {
  add(path, {Kind::kFile, content, 0});
}

void Tree::addLink(const std::string &path, const std::string &target) {
  // By way of the target's folder, so that the link ends with the target's name even if that is above it.
  const fs::path to(target);
  const fs::path toFolder = to.parent_path().lexically_relative(fs::path(path).parent_path());
  add(path, {Kind::kLink, toFolder / to.filename(), 0});
}

void Tree::addRenderNode(const std::string &path, unsigned device) {
  add(path, {Kind::kRenderNode, "", device});
}

void Tree::addFolder(const std::string &path) { add(path, {}); }

// The tree's own links make no loop, so the recursion ends.
// NOLINTNEXTLINE(misc-no-recursion)
const Tree::Found *Tree::find(std::string_view path, bool followLastLink) const {
  const Found *here = &*entries_.find("/");
  const fs::path parts = fs::path(path).relative_path();
  for (auto part = parts.begin(); part != parts.end() && here != nullptr; part++) {
    if (here->second.kind != Kind::kFolder) return nullptr;
    if (part->empty() || *part == ".") continue;
    const fs::path folder = here->first;
    const auto next = entries_.find(*part == ".." ? folder.parent_path() : folder / *part);
    if (next == entries_.end()) return nullptr;
    here = &*next;
    const bool follow = followLastLink || std::next(part) != parts.end();
    if (here->second.kind == Kind::kLink && follow) here = find((folder / here->second.content).native());
  }
  return here;
}

std::vector<const Tree::Found *> Tree::list(const Found &folder) const {
  std::vector<const Found *> inside;
  for (const Found &entry : entries_) {
    if (&entry != &folder && fs::path(entry.first).parent_path() == folder.first) inside.push_back(&entry);
  }
  return inside;
}

std::string Tree::describe() const {
  std::string text;
  for (const auto &[path, entry] : entries_) {
    for (const std::string &field : {std::string(1, static_cast<char>(entry.kind)), path, entry.content}) {
      text += field;
      text += '\0';
    }
  }
  return text;
}

}  // namespace sim
