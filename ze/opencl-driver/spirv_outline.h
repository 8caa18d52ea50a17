// A valid module taken apart into its sections, so that an edit can add to any of them.
#pragma once

#include <array>
#include <set>

#include "spirv_code.h"

namespace zeocl {

using Instructions = std::vector<Instruction>;

struct Outline {
  // What comes before the functions, in the order that SPIR-V requires.
  enum Section {
    kCapabilities,
    kExtensions,
    kInstructionSets,
    kMemoryModel,
    kEntryPoints,
    kExecutionModes,
    kSources,
    kNames,
    kAnnotations,
    kGlobals,  // Types, constants and variables.
    kSectionCount
  };

  Outline() = default;
  explicit Outline(const Code &code);

  // Puts the sections together again, with each entry point's list of variables brought up to date.
  [[nodiscard]] Code join() const;
  uint32_t newId() { return bound++; }
  // Removes the names and the decorations of ids.
  void forget(const std::set<uint32_t> &ids);

  template <class Visit>
  void forEachInstruction(Visit visit) {
    for (Instructions &section : sections) std::for_each(section.begin(), section.end(), visit);
    for (Instructions &function : functions) std::for_each(function.begin(), function.end(), visit);
  }

  uint32_t version = 0;
  uint32_t generator = 0;
  uint32_t bound = 0;
  std::array<Instructions, kSectionCount> sections;
  std::vector<Instructions> functions;
};

}  // namespace zeocl
