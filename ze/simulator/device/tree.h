#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sim {

// Tree is the simulated part of /dev and /sys. It exists only in memory. Paths are absolute.
class Tree {
 public:
  enum class Kind : char { kFolder = 'd', kFile = 'f', kLink = 'l', kRenderNode = 'c' };

  struct Entry {
    Kind kind = Kind::kFolder;
    std::string content;  // a file's bytes, or where a link points
    unsigned device = 0;  // whose render node it is
  };

  // Found is an entry, and its path free of links.
  using Found = std::pair<const std::string, Entry>;

  // claims reports whether a path is the tree's to answer for, so that the machine's own GPUs stay hidden.
  static bool claims(std::string_view path);

  // These make the folders above too. A link is made relative, as sysfs's are.
  void addFile(const std::string &path, const std::string &content);
  void addLink(const std::string &path, const std::string &target);
  void addRenderNode(const std::string &path, unsigned device);
  void addFolder(const std::string &path);

  // find gives null for a path that leads nowhere.
  [[nodiscard]] const Found *find(std::string_view path, bool followLastLink = true) const;

  // list gives the entries in a folder that find has given.
  [[nodiscard]] std::vector<const Found *> list(const Found &folder) const;

  // describe gives a kind, a path and a content for each entry, each of the three ended by a NUL.
  [[nodiscard]] std::string describe() const;

 private:
  void add(const std::string &path, Entry entry);

  std::map<std::string, Entry> entries_{{"/", {}}};
};

}  // namespace sim
