package rootfs

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

// awkwardTree holds links that would lead out of it on the host, and files that are unsafe to read.
func awkwardTree(t *testing.T) Tree {
	t.Helper()
	const tebibyte = 1 << 40
	dir := t.TempDir()
	err := errors.Join(
		os.MkdirAll(dir+"/etc/deep", 0o755),
		os.WriteFile(dir+"/etc/passwd", []byte("inside"), 0o644),
		os.Symlink("/etc/passwd", dir+"/absolute"),
		os.Symlink("../../../../../../etc/passwd", dir+"/climbing"),
		os.Symlink("/etc/deep", dir+"/folder"),
		os.Symlink("/etc/group", dir+"/outside"),
		os.Symlink("loop", dir+"/loop"),
		syscall.Mkfifo(dir+"/fifo", 0o644),
		os.WriteFile(dir+"/huge", nil, 0o644),
		os.Truncate(dir+"/huge", tebibyte),
	)
	if err != nil {
		t.Fatal(err)
	}
	return Tree(dir)
}

func TestLinksStayInside(t *testing.T) {
	tree := awkwardTree(t)
	for _, name := range []string{"etc/passwd", "/absolute", "climbing", "folder/../passwd"} {
		if got := tree.Text(name); got != "inside" {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestReadFileErrors(t *testing.T) {
	tree := awkwardTree(t)
	cases := map[string]error{
		"outside": fs.ErrNotExist,
		"loop":    syscall.ELOOP,
		"fifo":    errSpecial,
		"huge":    errTooLarge,
	}
	for name, want := range cases {
		_, err := tree.ReadFile(name)
		if !errors.Is(err, want) || strings.Contains(err.Error(), string(tree)) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}
