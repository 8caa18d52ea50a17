package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A test binary records no commit, so this asks the one that CMake built.
func TestVersionHasTheCommit(t *testing.T) {
	withoutRepository := exec.Command("git", "rev-parse", "HEAD").Run() != nil
	if withoutRepository || strings.Contains(os.Getenv("GOFLAGS"), "-buildvcs=false") {
		t.Skip("this build has no commit to record")
	}
	built := cmp.Or(otherZetest, filepath.Join(buildDir, "bin/zetest"))
	printed := must(exec.Command(built, "--version").Output())
	if !regexp.MustCompile(`^zetest version \d\S+ \(commit [0-9a-f]{7}(-modified)?\)\n$`).Match(printed) {
		t.Errorf("got %q", printed)
	}
}
