package kernels

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/spirv"
)

func TestModulesAreNotStale(t *testing.T) {
	expectFresh(t, ".", "compile.cmake", "spv/sources.sha256")
	expectFresh(t, "cases", "../compile.cmake", "cases/sources.sha256")
}

// expectFresh holds a folder's sources, and the script as seen from there, against the sums of the last build.
func expectFresh(t *testing.T, folder, script, sums string) {
	t.Helper()
	sources := []string{script}
	for _, pattern := range []string{"*.cl*", "*.spvasm"} {
		matches, err := fs.Glob(os.DirFS(folder), pattern)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, matches...)
	}
	slices.Sort(sources)
	var currentSums strings.Builder
	for _, name := range sources {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&currentSums, "%x  %s\n", sha256.Sum256(text), name)
	}
	builtSums, err := os.ReadFile(sums)
	diff := cmp.Diff(string(builtSums), currentSums.String())
	if err != nil || diff != "" {
		t.Errorf("run: cmake --build build --target kernels\n%v%s", err, diff)
	}
}

// beyondOldTools matches the modules with an extension that old releases of SPIRV-Tools misread or do not know.
var beyondOldTools = regexp.MustCompile(`^(raw_send|bfloat16|sycl)`)

func TestModulesSuitEveryDriver(t *testing.T) {
	// Where a little-endian module keeps its version.
	const (
		minorByte = 5
		majorByte = 6
	)
	entries, err := files.ReadDir("spv")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		code, err := files.ReadFile("spv/" + name)
		if err != nil {
			t.Fatal(err)
		}
		err = spirv.Validate(code)
		excused := beyondOldTools.MatchString(name) && errors.Is(err, spirv.ErrToolsTooOld)
		if err != nil && !excused {
			t.Errorf("%s: %v", name, err)
		}
		version := spirv.Version{Major: int(code[majorByte]), Minor: int(code[minorByte])}
		newOnPurpose := name == "sycl.spv"
		if !newOnPurpose && (version.Major != 1 || version.Minor > 2) {
			t.Errorf("%s is SPIR-V %v, and older drivers take only 1.2", name, version)
		}
	}
}

func TestCallsSurviveCompilation(t *testing.T) {
	for _, variant := range []string{"kernel", "function"} {
		code, err := Module("call").Variant(variant).SPIRV()
		if err != nil {
			t.Fatal(err)
		}
		text, err := spirv.Disassemble(code)
		if err != nil {
			t.Fatal(err)
		}
		caller := "call_" + variant
		callee := "callee_" + variant
		body := regexp.MustCompile(`(?s)%` + caller + ` = OpFunction .*?OpFunctionEnd`).FindString(text)
		if !strings.Contains(body, "OpFunctionCall %void %"+callee+" ") {
			t.Errorf("%s does not call %s:\n%s", caller, callee, body)
		}
		if !strings.Contains(text, "%"+callee+" = OpFunction %void DontInline") {
			t.Errorf("%s lets the driver inline it", callee)
		}
	}
}
