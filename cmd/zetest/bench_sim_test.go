package main

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
)

var (
	// claimsNoWork are the benchmarks that time the host or a wait, with no operations, bytes or launches to count.
	claimsNoWork = pattern.List{"latency/event", "latency/append", "latency/allocate", "build"}
	// migrates are those that move their bytes twice on a card: across the bus, and then within its memory.
	migrates = pattern.List{"transfer/*/shared/*"}
	// multipliesIntegers are those whose operations look like the compiler's own, for counters and addresses.
	multipliesIntegers = pattern.List{"compute/int32", "subgroup"}
)

func TestBenchmarksAreVerifiedAndCountedOnTheSimulator(t *testing.T) {
	slow(t)
	for _, gpu := range simGPUs {
		doc := benchJSON(t, nil, append([]string{"--target", "sim:" + gpu, "--sweep"}, everyBenchmark...)...)
		if !doc.Simulated || len(doc.Results) < 40 {
			t.Fatalf("%s: got %+v", gpu, doc)
		}
		for _, b := range doc.Results {
			if b.Median != nil || len(b.Samples) > 0 || b.Winner != "" || b.Peak != 0 {
				t.Errorf("%s: want no figure, got %+v", gpu, b)
			}
			switch {
			case b.Status == report.Skip && mayLack(gpu, b):
			case b.Status != report.Pass:
				t.Errorf("%s: want it verified, got %+v", gpu, b)
			case !claimIsTrue(b, doc.Devices[0]):
				t.Errorf("%s: %s at %d bytes: %+v", gpu, b.Name, b.Parameters.Bytes, b.Counted)
			}
		}
	}
}

func mayLack(gpu string, b report.Benchmark) bool {
	if slices.Contains(matrixBenchmarks, b.Name) {
		return !slices.Contains(matrixGPUs, gpu)
	}
	return strings.Contains(b.Detail, "does not advertise")
}

// claimIsTrue reports whether the work that a benchmark claims is the work that the simulator executed.
func claimIsTrue(b report.Benchmark, device report.Device) bool {
	if claimsNoWork.Matches(b.Name) {
		return b.Counted == nil
	}
	if b.Counted == nil || b.Counted.Claimed == 0 {
		return false
	}
	surplus := b.Counted.Executed - b.Counted.Claimed
	switch {
	case migrates.Matches(b.Name) && !device.Integrated:
		const (
			unsweptBytes = 1 << 20
			guardBytes   = 2 * 4096 // these migrate with the buffer
		)
		size := cmp.Or(b.Parameters.Bytes, unsweptBytes)
		copies := b.Counted.Claimed / size
		return surplus == copies*(size+guardBytes)
	case multipliesIntegers.Matches(b.Name):
		return max(surplus, -surplus) <= b.Counted.Claimed/1000
	}
	return surplus == 0
}
