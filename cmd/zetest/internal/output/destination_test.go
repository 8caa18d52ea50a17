package output

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func try(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, want %q: %v", filepath.Base(path), got, want, err)
	}
}

func TestAFileIsReplacedWholeThroughALink(t *testing.T) {
	t.Chdir(t.TempDir())
	try(t, os.WriteFile("report", []byte("old"), 0o600))
	try(t, os.Symlink("report", "latest"))
	reader, err := os.Open("report")
	try(t, err)
	defer reader.Close()

	destination, err := Open(t.Context(), "latest", nil)
	try(t, err)
	expectContent(t, "report", "old")
	try(t, destination.Deliver([]byte("new")))
	expectContent(t, "report", "new")
	if seen, _ := io.ReadAll(reader); string(seen) != "old" {
		t.Errorf("a reader of the old file saw %q", seen)
	}
	info, err := os.Stat("report")
	entries, _ := os.ReadDir(".")
	if err != nil || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("left %v, with mode %v: %v", entries, info.Mode(), err)
	}
}

func TestLinksAreFollowedAsTheKernelDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	try(t, os.MkdirAll("deep/er", 0o700))
	try(t, os.Symlink("deep/er", "folder"))
	try(t, os.Symlink("../report", "folder/latest"))
	try(t, os.Symlink("loop", "loop"))
	for _, path := range []string{"folder/latest", "folder/../report"} {
		destination, err := Open(t.Context(), path, nil)
		try(t, err)
		try(t, destination.Deliver([]byte(path)))
		expectContent(t, "deep/report", path)
	}
	if _, err := Open(t.Context(), "loop", nil); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop: got %v", err)
	}
}

func TestAHardLinkSeesEachRewrite(t *testing.T) {
	t.Chdir(t.TempDir())
	try(t, os.WriteFile("report", nil, 0o600))
	try(t, os.Link("report", "twin"))
	destination, err := Open(t.Context(), "report", nil)
	try(t, err)
	for _, content := range []string{"a long checkpoint", "the end"} {
		try(t, destination.Write([]byte(content)))
		expectContent(t, "twin", content)
	}
}

func TestAFullDiskIsAnError(t *testing.T) {
	destination, err := Open(t.Context(), "/dev/full", nil)
	try(t, err)
	if err := destination.Write([]byte("results")); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestAfterAnInterruptOnlyAStalledReaderLosesOutput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	moreThanAPipeHolds := []byte(strings.Repeat("x", 1<<20))
	for _, reads := range []bool{true, false} {
		reader, writer, err := os.Pipe()
		try(t, err)
		if reads {
			go func() { _, _ = io.Copy(io.Discard, reader) }()
		}
		_, err = NewStream(ctx, writer).Write(moreThanAPipeHolds)
		if (err == nil) != reads {
			t.Errorf("with a reader that reads (%v): %v", reads, err)
		}
		try(t, errors.Join(reader.Close(), writer.Close()))
	}
}
