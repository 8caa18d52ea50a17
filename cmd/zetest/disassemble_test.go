package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"zetest/kernels"
)

// disassembly is the folder in which ocloc left the assembly of a module's kernels.
type disassembly string

// disassemble compiles one of zetest's modules for a dry GPU.
func disassemble(t *testing.T, gpu, module string, flags ...string) disassembly {
	t.Helper()
	// To an old ocloc, dg2 is a stepping that was never sold and has no LSC at SIMD8.
	device := strings.Replace(gpu, "dg2", "acm-g10", 1)
	dir := t.TempDir()
	ocloc := func(args ...string) {
		cmd := exec.Command("ocloc", append(args, "-device", device)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, out)
		}
	}

	try(os.WriteFile(filepath.Join(dir, "input"), must(kernels.Module(module).SPIRV()), 0o600))
	compile := []string{"compile", "-spirv_input", "-file", "input"}
	toBinary := []string{"-out_dir", "out", "-output", "binary", "-output_no_suffix"}
	ocloc(slices.Concat(compile, toBinary, flags)...)
	ocloc("disasm", "-file", onlyFile(t, filepath.Join(dir, "out/binary*")), "-dump", "dump")
	return disassembly(filepath.Join(dir, "dump"))
}

// of is the assembly of one kernel.
func (d disassembly) of(t *testing.T, kernel string) string {
	t.Helper()
	return string(must(os.ReadFile(onlyFile(t, filepath.Join(string(d), "*"+kernel+"*.asm")))))
}

func onlyFile(t *testing.T, pattern string) string {
	t.Helper()
	found := must(filepath.Glob(pattern))
	if len(found) != 1 {
		t.Fatalf("ocloc wrote %q for %s; it prints instructions only with libigc-dev installed", found, pattern)
	}
	return found[0]
}
