// Whole launches: groups, barriers, garbage, interleaving and the host's threads.
#include <set>
#include <thread>

#include "eu/long_run.h"
#include "rig.h"

namespace sim::test {
namespace {

struct LaunchRig : Bench {
  LaunchRig(unsigned groups, unsigned threads, std::string_view gpu = "dg2") : Bench(gpu) {
    launch.endGroup[0] = groups;
    launch.payloads.resize(threads);
    launch.localBytes = kKiB;
    launch.hasBarrier = true;
  }

  void run(const Lines &program, uint64_t seed = 1, unsigned hostThreads = 1) {
    launch.kernelOffset = install(program);
    ExecutionUnits(gpu, decoder, seed, hostThreads).run(launch, space, cancelled);
  }

  std::atomic<bool> cancelled{false};
};

// With these, r10.0 is an offset in the data, and r20.0 a value.
constexpr const char *kStore = "(W) send.ugm (1|M0) null r10 r20:1 0x0 0x02000504";
constexpr const char *kLoad = "(W) send.ugm (1|M0) r20 r10 null:0 0x0 0x02100500";
constexpr const char *kIncrement = "(W) send.ugm (1|M0) r20 r10 null:0 0x0 0x02100508";
constexpr const char *kAtZero = "(W) mov (1|M0) r10.0<1>:ud 0x0:ud";
constexpr const char *kAddOne = "(W) add (1|M0) r20.0<1>:ud r20.0<0;1,0>:ud 0x1:uw";
constexpr const char *kAtThread = "(W) shl (1|M0) r10.0<1>:ud r0.8<0;1,0>:ub 0x2:uw";
constexpr const char *kSignalBarrier = "(W) send.gtwy (1|M0) null r0 null:0 0x0 0x02000004";
constexpr const char *kWaitAtBarrier = "(W) sync.bar null";

TEST(launchRunsEachGroupOnce) {
  LaunchRig rig(5, 2);
  rig.launch.firstGroup = {1, 0, 0};
  rig.launch.endGroup = {4, 2, 2};
  rig.run({"(W) mad (1|M0) r10.0<1>:ud r0.1<0;0>:ud r0.6<0;0>:ud 0x4:uw",
           "(W) mad (1|M0) r10.0<1>:ud r10.0<0;0>:ud r0.7<0;0>:ud 0x8:uw",
           "(W) shl (1|M0) r10.0<1>:ud r10.0<0;1,0>:ud 0x2:uw", kIncrement});
  EXPECT(rig.peek(0, 17) == Dwords{0, 2, 2, 2, 0, 2, 2, 2, 0, 2, 2, 2, 0, 2, 2, 2, 0});
}

TEST(launchMasksOnlyTheLastThread) {
  LaunchRig rig(1, 3);
  rig.launch.lastThreadLanes = 0x7;
  rig.run({kAtThread, "(W) mov (1|M0) r20.0<1>:ud ce0.0<0;1,0>:ud", kStore});
  EXPECT(rig.peek(0, 3) == Dwords{0xffff, 0xffff, 0x7});
}

TEST(launchGivesLiveThreadsNumbersOfTheirOwn) {
  const auto states = [](const char *gpu) {
    LaunchRig rig(1, 64, gpu);
    rig.run({kAtThread, "(W) mov (1|M0) r20.0<1>:ud sr0.0<0;1,0>:ud", kStore});
    const Dwords all = rig.peek(0, 64);
    return Dwords{all[7], all[8], all[32], all[63]};
  };
  EXPECT(states("dg2") == Dwords{0x07, 0x10, 0x080, 0x0b7});
  EXPECT(states("pvc") == Dwords{0x07, 0x10, 0x100, 0x137});
  EXPECT(states("bmg") == Dwords{0x07, 0x10, 0x040, 0x077});
}

Dwords uninitialised(const char *read, uint64_t seed) {
  LaunchRig rig(1, 4);
  rig.run({kAtThread, read, kStore}, seed);
  return rig.peek(0, 4);
}

TEST(launchStartsWithGarbage) {
  for (const char *read :
       {"(W) mov (1|M0) r20.0<1>:ud r99.0<0;1,0>:ud", "(W) mov (1|M0) r20.0<1>:ud f1.0<0;1,0>:ud",
        "(W) mov (1|M0) r20.0<1>:ud acc0.0<0;1,0>:ud", "(W) send.slm (1|M0) r20 r10 null:0 0x0 0x02100500"}) {
    const Dwords found = uninitialised(read, 1);
    EXPECT(std::set<uint32_t>(found.begin(), found.end()).size() == found.size());
    EXPECT(uninitialised(read, 1) == found);
    EXPECT(uninitialised(read, 2) != found);
  }
}

TEST(launchInterleavesThreadsAndGroupsByTheSeed) {
  for (const auto &[groups, threads] : {std::pair{64U, 1U}, {1U, 64U}}) {
    const auto racyCount = [groups = groups, threads = threads](uint64_t seed) {
      LaunchRig rig(groups, threads);
      rig.run({kAtZero, kLoad, kAddOne, kStore}, seed);
      return rig.peek(0, 1)[0];
    };
    std::set<uint32_t> counts;
    for (uint64_t seed = 1; seed <= 8; seed++) counts.insert(racyCount(seed));
    EXPECT(counts.size() > 1 && *counts.begin() < 64);
    EXPECT(racyCount(3) == racyCount(3));
  }
}

TEST(launchBarrierHoldsThreadsBack) {
  // Each thread counts itself in, and after the barrier stores the count.
  const Lines count{"(W) mov (1|M0) r10.0<1>:ud 0x100:ud", kIncrement};
  const Lines report{kLoad, kAtThread, kStore};
  LaunchRig with(1, 16);
  with.run({count[0], count[1], kSignalBarrier, kWaitAtBarrier, report[0], report[1], report[2]});
  EXPECT(with.peek(0, 16) == Dwords(16, 16));
  LaunchRig polling(1, 16, "pvc");
  polling.run({count[0], count[1], kSignalBarrier, "(W) and (1|M0) (eq)f0.0 null<1>:ud n0.0<0;1,0>:ud 0x1:ud",
               "(W&f0.0) while (1|M0) -16", report[0], report[1], report[2]});
  EXPECT(polling.peek(0, 16) == Dwords(16, 16));
  LaunchRig without(1, 16);
  without.run({count[0], count[1], report[0], report[1], report[2]});
  EXPECT(without.peek(0, 16) != Dwords(16, 16));
}

TEST(launchThatCannotEndLosesTheDevice) {
  EXPECT(throws<DeviceFault>("never reaches", [] {
    LaunchRig(1, 2).run({"(W) cmp (1|M0) (eq)f0.0 null<1>:d r0.8<0;1,0>:ub 0:w", "(W&f0.0) jmpi 48",
                         kSignalBarrier, kWaitAtBarrier});
  }));
  EXPECT(throws<DeviceFault>("without one", [] {
    LaunchRig rig(1, 2);
    rig.launch.hasBarrier = false;
    rig.run({kSignalBarrier});
  }));
  EXPECT(throws<DeviceFault>("65 threads", [] { LaunchRig(1, 65, "bmg").run({}); }));
}

TEST(launchSharesOutOverTheHostsThreads) {
  LaunchRig rig(5000, 4);
  rig.launch.kernelOffset = rig.install({kAtZero, kIncrement, kSignalBarrier, kWaitAtBarrier, kIncrement});
  ExecutionUnits units(rig.gpu, rig.decoder, 1, 4);
  std::thread other([&] { units.run(rig.launch, rig.space, rig.cancelled); });
  units.run(rig.launch, rig.space, rig.cancelled);
  other.join();
  EXPECT(rig.peek(0, 1)[0] == 2 * 5000 * 4 * 2);
}

TEST(launchReportsAFaultFromAnyHostThread) {
  // Only the groups far into the grid reach past the data.
  LaunchRig rig(Bench::kDataBytes / 4 + 1, 1);
  EXPECT(throws<DeviceFault>("nothing is mapped", [&] {
    rig.run({"(W) shl (1|M0) r10.0<1>:ud r0.1<0;1,0>:ud 0x2:uw", kStore}, 1, 4);
  }));
}

TEST(launchCanBeCancelled) {
  LaunchRig rig(100, 1);
  std::thread canceller([&] {
    while (!LongRun::sleepDuringAny()) std::this_thread::yield();
    rig.cancelled = true;
  });
  bool cancelled = false;
  try {
    rig.run({"(W) jmpi 0"}, 1, 2);
  } catch (const Cancelled &) {
    cancelled = true;
  }
  canceller.join();
  EXPECT(cancelled && !LongRun::sleepDuringAny());
}

}  // namespace
}  // namespace sim::test
