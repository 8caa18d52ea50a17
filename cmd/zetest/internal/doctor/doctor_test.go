package doctor

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/target"
)

// matches returns what the pattern's group matches in the files, sorted, once each.
func matches(t *testing.T, pattern string, globs ...string) (found []string) {
	t.Helper()
	for _, glob := range globs {
		files, _ := filepath.Glob(glob)
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
				found = append(found, string(match[1]))
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("no %s in %v", pattern, globs)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestEveryCodeIsDocumentedAndTested(t *testing.T) {
	codes := matches(t, `Code = "(.*)"`, "finding.go", "../report/diagnosis.go")
	documented := matches(t, "(?m)^\\| `([a-z-]+)` \\|.*\\|.*\\|$", "../../../../docs/troubleshooting.md")
	if diff := cmp.Diff(codes, documented); diff != "" {
		t.Errorf("docs/troubleshooting.md: %s", diff)
	}
	tested := matches(t, `(?:error:|warn:|info:|Code\{")([a-z-]+)`, "testdata/*.txtar", "../../doctor_test.go")
	if diff := cmp.Diff(codes, tested); diff != "" {
		t.Errorf("tests: %s", diff)
	}
}

func TestOSRelease(t *testing.T) {
	want := distro{pretty: "Ubuntu 24.04", family: "ubuntu", release: 24}
	for _, text := range []string{
		"PRETTY_NAME=\"Ubuntu 24.04\"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"24.04\"\n",
		"# ID=arch\r\n\r\n PRETTY_NAME='Ubuntu 24.04' \r\nVERSION_ID=24.04\r\nID=\"ubuntu\"",
	} {
		if got := parseOSRelease(text); got != want {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

func TestShellRestoresQuotedText(t *testing.T) {
	n := names{home: "/data/alice", user: "alice"}
	texts := []string{"/data/alice/lib", "/data/alice2", "/a b/it's/alice/alice", "$(echo x);`echo y`\n*", ""}
	for _, text := range texts {
		word := n.quote(text)
		shell := exec.Command("sh", "-c", "printf %s "+word)
		shell.Env = []string{"HOME=" + n.home, "USER=" + n.user}
		out, err := shell.Output()
		if err != nil || string(out) != text || strings.Contains(word, "alice/") {
			t.Errorf("%q, quoted as %s, came back as %q (%v)", text, word, out, err)
		}
	}
}

func TestEveryDryTargetHasAGPUOfItsFamily(t *testing.T) {
	for _, dry := range target.Dry() {
		model := treeScope(dry).dryModel
		if model == nil || model.Family.Model.Name != dry.Model() {
			t.Errorf("%s is judged as %v", dry, model)
		}
	}
}

func TestDebianVersion(t *testing.T) {
	const status = "Package: libigc1-dev\nVersion: 1\n\n" +
		"Package: libigc1\nStatus: install ok installed\nVersion: 2:1.0-1\nDescription: IGC\n Version: 3\n\n" +
		"Package: unversioned\n\n" +
		"Package: libigdgmm12\nVersion: 22.3.3"
	cases := map[string]string{"libigc1": "2:1.0-1", "libigdgmm12": "22.3.3", "unversioned": "", "libigc": ""}
	for name, want := range cases {
		if got := debianVersion(status, name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// FuzzText offers the same text to every parser.
func FuzzText(f *testing.F) {
	f.Add("ID=debian\nVERSION_ID=12\n")
	f.Add("6.8.5-arch1")
	f.Add("i915 0000:03:00.0: declaring it wedged!")
	f.Add("Package: libigc1\nVersion: 1.0.12504.6-1\n\nPackage: libigdgmm12\nVersion: 22.3.3\n")
	f.Fuzz(func(t *testing.T, text string) {
		d := parseOSRelease(text)
		lacksCommand := d.family != "" && d.packages().install == ""
		if d.installLoader() == "" || lacksCommand {
			t.Errorf("no way to install on %+v", d)
		}
		if v := parseVersion(text); v.before("6.8") && v.atLeast("6.8") {
			t.Errorf("%v is on both sides", v)
		}
		if v := debianVersion(text, "libigc1"); strings.Contains(v, "\n") || !strings.Contains(text, v) {
			t.Errorf("%q is not from one line of the status file", v)
		}
		const address = "0000:03:00.0"
		for _, line := range slices.Concat(complaints(text, address), logLines(text, address, resetComplaint)) {
			if !strings.HasPrefix(line, "kernel log: "+address) {
				t.Errorf("%q may hold the host's name", line)
			}
		}
		private := names{user: "alice", hosts: []string{text}}
		if hidden := private.hide("/x/alice/" + text); strings.HasPrefix(hidden, "/x/alice/") {
			t.Errorf("%q names the user", hidden)
		}
	})
}
