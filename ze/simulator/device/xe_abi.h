// The part of the xe driver's interface that we answer. Its header is newer than some systems that build
// zetest, so these are our own declarations. Where the header exists, test/xe_abi_test.cc holds them to it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sim::xe {

enum Call : unsigned {
  kDeviceQuery,
  kGemCreate,
  kGemMmapOffset,
  kVmCreate,
  kVmDestroy,
  kVmBind,
  kQueueCreate,
  kQueueDestroy,
  kQueueGetProperty,
  kExec,
  kWaitUserFence,
};

template <size_t kCount>
using Reserved = std::array<uint64_t, kCount>;

struct DeviceQuery {
  enum Kind : uint32_t {
    kEngines,
    kMemoryRegions,
    kConfig,
    kGtList,
    kHardwareConfig,
    kTopology,
    kEngineCycles
  };
  uint64_t extensions;
  uint32_t kind;
  uint32_t size;
  uint64_t data;
};

// Most answers are a count, and then that many entries.
struct ListHead {
  uint32_t count;
  uint32_t pad;
};

struct EngineId {
  uint16_t engineClass;
  uint16_t instance;
  uint16_t gt;
  uint16_t pad;
};

struct Engine {
  EngineId id;
  Reserved<3> reserved;
};

struct MemoryRegion {
  enum Class : uint16_t { kSystem, kDevice };
  uint16_t memoryClass;
  uint16_t instance;
  uint32_t pageSize;
  uint64_t size;
  uint64_t used;
  uint64_t visibleSize;
  uint64_t visibleUsed;
  Reserved<6> reserved;
};

struct Config {
  static constexpr uint64_t kHasDeviceMemory = 1;
  uint64_t revisionAndDeviceId;
  uint64_t flags;
  uint64_t alignment;
  uint64_t addressBits;
  uint64_t highestPriority;
};

struct Gt {
  uint16_t type;
  uint16_t tile;
  uint16_t id;
  std::array<uint16_t, 3> pad;
  uint32_t referenceClock;
  uint64_t nearRegions;
  uint64_t farRegions;
  uint16_t architecture;
  uint16_t release;
  uint16_t revision;
  uint16_t pad2;
  Reserved<7> reserved;
};

// A mask of that many bytes follows.
struct TopologyHead {
  enum Type : uint16_t { kGeometrySubslices = 1, kComputeSubslices = 2, kCacheBanks = 3, kSimd16Eus = 5 };
  uint16_t gt;
  uint16_t type;
  uint32_t bytes;
};

struct EngineCycles {
  EngineId engine;
  int32_t clock;
  uint32_t width;
  uint64_t cycles;
  uint64_t hostTime;
  uint64_t hostDelta;
};

struct GemCreate {
  uint64_t extensions;
  uint64_t size;
  uint32_t placement;  // a bit for each region's instance
  uint32_t flags;
  uint32_t vm;
  uint32_t handle;
};

struct GemMmapOffset {
  static constexpr uint32_t kPciBarrier = 1;
  uint64_t extensions;
  uint32_t handle;
  uint32_t flags;
  uint64_t offset;
};

struct VmCreate {
  uint64_t extensions;
  uint32_t flags;
  uint32_t vm;
};

struct BindOperation {
  enum Kind : uint32_t { kMap, kUnmap, kMapUserPointer, kUnmapAll, kPrefetch };
  uint64_t extensions;
  uint32_t handle;
  uint16_t cachingIndex;
  uint16_t pad;
  uint64_t offsetOrPointer;
  uint64_t range;
  uint64_t address;
  uint32_t kind;
  uint32_t flags;
  Reserved<4> reserved;
};

struct VmBind {
  uint64_t extensions;
  uint32_t vm;
  uint32_t queue;
  uint32_t pad;
  uint32_t operationCount;
  union {
    BindOperation operation;  // if there is one
    uint64_t operations;
  };
  uint32_t pad2;
  uint32_t syncCount;
  uint64_t syncs;
};

struct Sync {
  static constexpr uint32_t kUserFence = 2;
  uint64_t extensions;
  uint32_t type;
  uint32_t flags;
  uint64_t address;
  uint64_t value;
  Reserved<2> reserved;
};

struct QueueCreate {
  uint64_t extensions;
  uint16_t width;
  uint16_t placements;
  uint32_t vm;
  uint32_t flags;
  uint32_t queue;
};

struct QueueGetProperty {
  static constexpr uint32_t kBanned = 0;
  uint64_t extensions;
  uint32_t queue;
  uint32_t property;
  uint64_t value;
};

struct Exec {
  uint64_t extensions;
  uint32_t queue;
  uint32_t syncCount;
  uint64_t syncs;
  uint64_t address;
};

struct WaitUserFence {
  enum Comparison : uint16_t { kEqual, kNotEqual, kGreater, kGreaterOrEqual, kLess, kLessOrEqual };
  uint64_t extensions;
  uint64_t address;
  uint16_t comparison;
  uint16_t flags;
  uint32_t pad;
  uint64_t value;
  uint64_t mask;
  int64_t timeout;
  uint32_t queue;
};

}  // namespace sim::xe
