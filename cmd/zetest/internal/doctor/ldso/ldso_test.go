package ldso

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/doctor/rootfs"
)

const driver = "libze_intel_gpu.so.1"

// lddPaths returns the files, free of links, that the real linker loads for a library.
func lddPaths(t *testing.T, library string) []string {
	t.Helper()
	out, err := exec.Command("ldd", library).Output()
	if err != nil {
		t.Fatal(err)
	}
	pathAndAddress := regexp.MustCompile(`(/\S+) \(0x`)
	var paths []string
	for _, match := range pathAndAddress.FindAllStringSubmatch(string(out), -1) {
		resolved, _ := filepath.EvalSymlinks(match[1])
		paths = append(paths, resolved)
	}
	return paths
}

func TestAgreesWithTheRealLinker(t *testing.T) {
	linker := New("/", Options{LibraryPath: os.Getenv("LD_LIBRARY_PATH")})
	libraries := linker.Load(driver)
	compiler := linker.Mentions(libraries[0], "libigc.so.2", "libigc.so.1")
	if compiler == "" {
		t.Fatalf("no compiler is named in %+v", libraries[0])
	}
	libraries = append(libraries, linker.Load(compiler)...)

	var got, want []string
	for _, library := range libraries {
		if library.Faulty() {
			t.Errorf("faulty: %+v", library)
		}
		if library.NeededBy == "" {
			want = append(want, lddPaths(t, library.Path)...)
		} else {
			got = append(got, library.Path)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(slices.Compact(want), got); diff != "" {
		t.Error(diff)
	}
}

func TestCacheAgreesWithLdconfig(t *testing.T) {
	data, err := os.ReadFile("/etc/ld.so.cache")
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("/sbin/ldconfig", "-p").Output()
	if err != nil {
		t.Fatal(err)
	}

	// This leaves out builds for particular CPUs, which have "hwcap:" between the brackets.
	listing := regexp.MustCompile(`(?m)^\t(\S+) \([^:\n]*(?:OS ABI.*)?\) => (.*)$`)
	want := map[string][]string{}
	for _, match := range listing.FindAllStringSubmatch(string(out), -1) {
		soname := match[1]
		file := match[2]
		want[soname] = append(want[soname], file)
	}
	if diff := cmp.Diff(want, parseCache(data)); diff != "" {
		t.Error(diff)
	}
}

func TestConfigurationMayIncludeItself(t *testing.T) {
	dir := t.TempDir()
	err := errors.Join(
		os.WriteFile(dir+"/main.conf", []byte("/first/ # note\r\ninclude *.conf\n/last\n"), 0o644),
		os.WriteFile(dir+"/other.conf", []byte("/included\ninclude /main.conf\n"), 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	got := configuredDirs(rootfs.Tree(dir), "/main.conf", map[string]bool{})
	if diff := cmp.Diff([]string{"/first", "/included", "/last"}, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzFiles offers the same bytes as the cache, the configuration and a library.
func FuzzFiles(f *testing.F) {
	cache, _ := os.ReadFile("/etc/ld.so.cache")
	libdl := New("/", Options{}).Find("libdl.so.2")
	library, _ := os.ReadFile(libdl.Path)
	f.Add(cache)
	f.Add(library)
	f.Add([]byte("include ld.so.conf\n/etc\n"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		err := os.MkdirAll(dir+"/etc", 0o755)
		for _, name := range []string{"ld.so.cache", "ld.so.conf", driver} {
			err = errors.Join(err, os.WriteFile(dir+"/etc/"+name, data, 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
		linker := New(rootfs.Tree(dir), Options{LibraryPath: "/etc", AssumeCache: true})
		got := linker.Load(driver)[0]
		foundElsewhere := got.Path != "" && got.Path != "/etc/"+driver
		if got.Name != driver || foundElsewhere {
			t.Errorf("loaded %+v", got)
		}
		linker.Mentions(got, "libigc.so.1")
	})
}
