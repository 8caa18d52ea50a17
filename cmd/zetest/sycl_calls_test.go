package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// loaderTrace has the new loader name each call on standard error.
var loaderTrace = []string{
	"ZE_ENABLE_VALIDATION_LAYER=1",
	"ZEL_ENABLE_LOADER_LOGGING=1", "ZEL_LOADER_LOG_CONSOLE=1", "ZEL_LOADER_LOGGING_LEVEL=trace",
}

// docs/testing.md says how the list of calls was made.
func TestDefaultChecksMakeEveryCallOfSYCL(t *testing.T) {
	slow(t)
	calls := strings.Fields(string(must(os.ReadFile("testdata/sycl-calls.txt"))))
	if len(calls) == 0 {
		t.Fatal("the list is empty")
	}
	run := runJSON(t, slices.Concat(newLoader, loaderTrace),
		"all", "--target", "cpu", "--skip", "memory/pattern,program", "--verbose")
	for _, call := range calls {
		if !strings.Contains(run.stderr, call+"(") {
			t.Errorf("no default check calls %s", call)
		}
	}
}
