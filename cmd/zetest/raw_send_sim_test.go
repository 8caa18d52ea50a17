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
				got := rawSendOn(t, patchedZetest(t, c.right, c.wrong), gpu).Results[0]
				executed := strings.Contains(got.Detail, "values are right") || strings.Contains(got.Detail, "the simulator says")
				if !got.Status.Broken() || !executed {
					t.Errorf("got %+v", got)
				}
			})
		}
	}
}

// This one asks for a strided load, which the simulator lacks.
func TestAMessageThatTheSimulatorLacksIsASkip(t *testing.T) {
	slow(t)
	run := runBinary(t, patchedZetest(t, "0x0220d580", "0x0220d581"), nil, "run", "block/vadd-raw-send", "math/integer/shift", "--target", "sim:dg2")
	skipped, next := run.Results[0], run.Results[1]
	const want = "the simulator does not model load/store operation 0x1, in: (W) send.ugm"
	if skipped.Status != report.Skip || !strings.HasPrefix(skipped.Detail, want) || next.Status != report.Pass || run.code != 0 {
		t.Errorf("exit code %d, results %+v", run.code, run.Results)
	}
}
