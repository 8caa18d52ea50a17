package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/report"
)

// A corruption changes one hand-encoded message, as its text stands in the module.
type corruption struct{ what, right, wrong string }

// rawSendCorruptions are by the module that a GPU picks.
var rawSendCorruptions = map[string][]corruption{
	"raw_send_oword": {
		{"half the block", "0x022d0bff", "0x022d0aff"},
		{"no header", "0x022d0bff", "0x02250bff"},
		{"a surface", "0x022d0bff", "0x022d0b00"},
		{"a read for a write", "0x020d42ff", "0x020d02ff"},
		{"half the write", "0x040d42ff", "0x040d40ff"},
	},
	"raw_send_lsc": {
		{"half the block", "0x0220d580", "0x0220c580"},
		{"32-bit addresses", "0x0220d580", "0x0220d500"},
		{"a read for a write", "0x0200b784", "0x0200b780"},
		{"half the write", "0x0200b784", "0x0200b584"},
		{"not a block", "0x0200b784", "0x02003784"},
	},
	"raw_send_lsc_wide": {
		{"half the block", "0x0210d580", "0x0210c580"},
		{"32-bit addresses", "0x0210d580", "0x0210d500"},
		{"a read for a write", "0x0200c784", "0x0200c780"},
		{"half the write", "0x0200c784", "0x0200c584"},
		{"not a block", "0x0200c784", "0x02004784"},
	},
}

// patchedZetest copies the binary with one text in its embedded modules replaced by another of the same length.
func patchedZetest(t *testing.T, right, wrong string) string {
	t.Helper()
	binary := must(os.ReadFile(filepath.Join(buildDir, "bin/zetest")))
	if !bytes.Contains(binary, []byte(right)) {
		t.Fatalf("the binary holds no %q", right)
	}
	prefix := t.TempDir()
	path := filepath.Join(prefix, "bin/zetest")
	try(os.Mkdir(filepath.Dir(path), 0o755))
	try(os.Symlink(filepath.Join(buildDir, "lib"), filepath.Join(prefix, "lib")))
	// Another process writes it, or a test that forks meanwhile could keep it open for writing, and so busy.
	install := exec.Command("install", "/dev/stdin", path)
	install.Stdin = bytes.NewReader(bytes.ReplaceAll(binary, []byte(right), []byte(wrong)))
	try(install.Run())
	return path
}

// rawSendOn has a zetest binary run the raw send check on a simulated GPU.
func rawSendOn(t *testing.T, zetest, gpu string) checkRun {
	t.Helper()
	return runBinary(t, zetest, nil, "run", "block/vadd-raw-send", "--target", "sim:"+gpu)
}

func TestWrongRawSendDescriptorsFail(t *testing.T) {
	slow(t)
	for _, gpu := range simGPUs {
		healthy := rawSendOn(t, "zetest", gpu).Results[0]
		if healthy.Status != report.Pass || len(rawSendCorruptions[healthy.Detail]) == 0 {
			t.Fatalf("%s: got %+v", gpu, healthy)
		}
		for _, c := range rawSendCorruptions[healthy.Detail] {
			t.Run(fmt.Sprintf("%s/%s", gpu, c.what), func(t *testing.T) {
				patched := patchedZetest(t, c.right, c.wrong)
				got := rawSendOn(t, patched, gpu).Results[0]
				wrongValues := strings.Contains(got.Detail, "values are right")
				caughtBySimulator := strings.Contains(got.Detail, "the simulator says")
				executed := wrongValues || caughtBySimulator
				if !got.Status.Broken() || !executed {
					t.Errorf("got %+v", got)
				}
			})
		}
	}
}

func TestAMessageThatTheSimulatorLacksIsASkip(t *testing.T) {
	slow(t)
	const (
		blockLoad   = "0x0220d580"
		stridedLoad = "0x0220d581" // which the simulator lacks
	)
	patched := patchedZetest(t, blockLoad, stridedLoad)
	run := runBinary(t, patched, nil, "run", "block/vadd-raw-send", "math/integer/shift", "--target", "sim:dg2")
	skipped := run.Results[0]
	next := run.Results[1]
	const want = "the simulator does not model load/store operation 0x1, in: (W) send.ugm"
	rightlySkipped := skipped.Status == report.Skip && strings.HasPrefix(skipped.Detail, want)
	if !rightlySkipped || next.Status != report.Pass || run.code != 0 {
		t.Errorf("exit code %d, results %+v", run.code, run.Results)
	}
}
