package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// released holds what each release saved, by release. Files are only ever added.
const released = "testdata/*/*.json"

func eachReleased(t *testing.T, test func(t *testing.T, text []byte, document Document)) {
	paths, _ := filepath.Glob(released)
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			text, _ := os.ReadFile(path)
			saved, err := Read(bytes.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			test(t, text, saved.Document)
		})
	}
}

// leaves gives every value in a JSON text by its path.
func leaves(path string, text json.RawMessage, found map[string]string) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	switch {
	case json.Unmarshal(text, &object) == nil && len(object) > 0:
		for name, value := range object {
			leaves(path+"."+name, value, found)
		}
	case json.Unmarshal(text, &array) == nil && len(array) > 0:
		for i, value := range array {
			leaves(fmt.Sprintf("%s[%d]", path, i), value, found)
		}
	default:
		found[path] = string(text)
	}
}

func TestReleasedReportsOpenWhole(t *testing.T) {
	kinds := map[Kind]bool{}
	eachReleased(t, func(t *testing.T, text []byte, document Document) {
		kinds[KindOf(document)] = true
		var again bytes.Buffer
		encoder := json.NewEncoder(&again)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(document); err != nil {
			t.Fatal(err)
		}
		want := map[string]string{}
		got := map[string]string{}
		leaves("", text, want)
		leaves("", again.Bytes(), got)
		for path, value := range want {
			if got[path] != value {
				t.Errorf("%s was %s, and came back as %s", path, value, got[path])
			}
		}
		// Once it has its "kind", it must not need migrating again.
		if saved, err := Read(&again); err != nil || !cmp.Equal(saved.Document, document) {
			t.Errorf("read a second time: %v\n%s", err, cmp.Diff(document, saved.Document))
		}
	})
	want := map[Kind]bool{
		KindChecks: true, KindBenchmarks: true, KindDevices: true, KindDoctor: true,
		KindInspect: true, KindComparison: true, KindList: true, KindBurn: true, KindFleet: true,
	}
	if diff := cmp.Diff(want, kinds); diff != "" {
		t.Error(diff)
	}
}

func TestReportsOpenAsWindowsSavesThem(t *testing.T) {
	eachReleased(t, func(t *testing.T, text []byte, want Document) {
		crlf := bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)
		for _, variant := range [][]byte{utf16, append([]byte("\ufeff"), text...)} {
			if got, err := Read(bytes.NewReader(variant)); err != nil || !cmp.Equal(got.Document, want) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestAnOldSweepGetsItsKeys(t *testing.T) {
	saved, err := Load("testdata/0.1.0/benchmarks-sweep.json")
	if err != nil {
		t.Fatal(err)
	}
	var sweptKiB []int
	for _, result := range saved.Document.(*Benchmarks).Results {
		sweptKiB = append(sweptKiB, result.Key().SweptBytes>>10)
	}
	if diff := cmp.Diff([]int{4, 16, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 0}, sweptKiB); diff != "" {
		t.Error(diff)
	}
}

// spaces is a file with no end.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestBadReportsNameTheCause(t *testing.T) {
	const start = `{"schema": 1, "target": "cpu", "devices": [{"index": 0}], `
	const passing = `{"name": "x", "status": "pass"`
	for text, want := range map[string]string{
		"":                                 "empty",
		start:                              "truncated",
		"Target cpu":                       "not JSON",
		"[1]":                              "not a zetest report",
		`{"name": "x"}`:                    "not a zetest report",
		`{"schema": 1}`:                    "not a zetest report",
		`{"schema": 2, "results": "new"}`:  "use a newer zetest",
		`{"schema": 2, "kind": "list"}`:    "use a newer zetest",
		`{"schema": 1, "kind": "weather"}`: "use a newer zetest",
		`{"schema": 1, "kind": "checks"}`:  `no "results"`,
		start + `"results": 7}`:            "damaged",

		start + `"results": [{"name": "x", "status": "great"}]}`:    "unknown status",
		start + `"results": [` + passing + `, "device": 4}]}`:       "does not list",
		start + `"results": [` + passing + `}, ` + passing + `}]}`:  "twice",
		start + `"benchmarks": [` + passing + `, "median": -1}]}`:   "plausible",
		start + `"changes": [{"name": "x", "percent": 1, "p": 1}]}`: "plausible",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, err := Read(spaces{}); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("an endless file: got %v", err)
	}
}

func TestThePackageIsALeaf(t *testing.T) {
	self, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range self.Imports {
		if path == "C" || strings.HasPrefix(path, "zetest/") {
			t.Errorf("it imports %s", path)
		}
	}
}
