package output

import (
	"flag"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func TestForeignTextCannotSteerATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + "\x1b[2J\u202e\u009b\r"
		if line := Line(text); strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("got %q", line)
		}
	})
}

func TestCommandSurvivesAShell(t *testing.T) {
	words := []string{"a b", "it's", "$HOME", "`id`", "*", "", "new\nline", "~", "plain/path.so"}
	got, err := exec.Command("sh", "-c", Command(append([]string{"printf", "[%s]"}, words...)...)).Output()
	if want := "[" + strings.Join(words, "][") + "]"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
