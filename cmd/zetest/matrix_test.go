package main

import (
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/report"
)

var (
	// matrixGPUs are the dry and simulated GPUs that have matrix engines.
	matrixGPUs = []string{"dg2", "pvc", "lnl", "bmg", "ptl"}
	// matrixChecks are in full, so that they also run on a driver which cannot report the engines.
	matrixChecks = []string{
		"matrix/product/fp16", "matrix/product/bf16", "matrix/product/int8",
		"matrix/tiled/fp16", "matrix/tiled/bf16", "matrix/tiled/int8",
	}
)

func TestMatrixChecksRunByNameWhereThereIsAnEngine(t *testing.T) {
	slow(t)
	for _, kind := range []struct {
		prefix  string
		gpus    []string
		healthy report.Status
	}{{"sim:", simGPUs, report.Pass}, {"dry:", dryGPUs, report.Built}} {
		for _, gpu := range kind.gpus {
			want := report.Skip
			if slices.Contains(matrixGPUs, gpu) {
				want = kind.healthy
			}
			run := runJSON(t, nil, append([]string{"run", "--target", kind.prefix + gpu}, matrixChecks...)...)
			if !slices.Equal(run.with(want), matrixChecks) {
				t.Errorf("%s%s: want %s, got %+v", kind.prefix, gpu, want, run.Results)
			}
		}
	}
}

func TestMatrixChecksRunUnnamedOrNameTheDriverThatTheyNeed(t *testing.T) {
	slow(t)
	const firstBuildThatCanSay = 27912 // release 23.48
	run := runJSON(t, nil, "run", "matrix/product", "matrix/tiled", "--target", "sim:dg2")
	build, known := family.BuildOf(run.Devices[0].DriverVersion)
	tooOld := known && build < firstBuildThatCanSay
	for _, r := range run.Results {
		namesTheDriver := r.Status == report.Skip && strings.Contains(r.Detail, "23.48")
		if tooOld && !namesTheDriver || !tooOld && r.Status != report.Pass {
			t.Errorf("on driver %s: %+v", run.Devices[0].DriverVersion, r)
		}
	}
}

// The cpu target, over which the other benchmarks meet their faults, has no matrix engine.
func TestMatrixBenchmarksVerifyTheirWork(t *testing.T) {
	slow(t)
	args := append([]string{"--target", "sim:dg2", "--driver", faultDriver}, matrixBenchmarks...)
	for _, b := range benchJSON(t, injecting("drop-last-group", intelDriver), args...).Results {
		if b.Status != report.Fail || !strings.Contains(b.Detail, "values are right") {
			t.Errorf("got %+v", b)
		}
	}
}
