package main

import (
	"fmt"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/report"
)

func TestEachGPUHasAWorkerAndResultsKeepTheirOrder(t *testing.T) {
	slow(t)
	const gpus = 4
	names := []string{"usm/round-trip", "sync/fence", "call/kernel"}
	args := append([]string{"run", "--target", "sim:tgllp", "--verbose"}, names...)
	run := runJSON(t, []string{fmt.Sprint("ZETEST_SIM_GPUS=", gpus)}, args...)
	run.expectOnly(t, report.Pass)
	if workers := strings.Count(run.stderr, "worker started"); workers != gpus || len(run.Results) != gpus*len(names) {
		t.Fatalf("%d workers gave %d results", workers, len(run.Results))
	}
	for i, result := range run.Results {
		if result.Device != i/len(names) || result.Name != names[i%len(names)] {
			t.Errorf("result %d is %s on device %d", i, result.Name, result.Device)
		}
	}
}

func TestGPUsAreCheckedAtOnce(t *testing.T) {
	t.Parallel()
	// One after the other, the second GPU would not start while the first one hangs.
	zetest := startRun(t, injecting("hang", openCLDriver, strict...),
		"zetest", "run", "call/kernel", "--target", "cpu", "--driver", faultDriver, "--timeout", "1h")
	zetest.awaitLog(t, "injecting hang")
	zetest.awaitLog(t, "injecting hang")
}

// BenchmarkFourGPUs gives the time of four GPUs over that of one, where waiting for them dominates.
func BenchmarkFourGPUs(b *testing.B) {
	seconds := func(gpus int, slowdown string) float64 {
		env := injecting("slow", intelDriver, fmt.Sprint("ZETEST_SIM_GPUS=", gpus), "ZE_FAULT_SLOWDOWN="+slowdown)
		run := runJSON(b, env,
			"run", "kernel", "call", "--repeat", "3", "--target", "sim:tgllp", "--driver", faultDriver)
		if run.code != 0 {
			b.Fatalf("exit code %d: %+v", run.code, run.Results)
		}
		return run.Seconds
	}
	const hundredfold = "10000"
	var unslowed, one, four float64
	for b.Loop() {
		unslowed += seconds(1, "0")
		one += seconds(1, hundredfold)
		four += seconds(4, hundredfold)
	}
	b.ReportMetric(four/one, "four/one")
	b.ReportMetric(1-unslowed/one, "waiting/one")
}
