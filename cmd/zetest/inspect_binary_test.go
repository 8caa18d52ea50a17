package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/offload"
	"zetest/cmd/zetest/internal/offload/offloadtest"
	"zetest/cmd/zetest/internal/report"
	"zetest/spirv"
)

func committedModule(name string) []byte { return must(os.ReadFile("../../kernels/spv/" + name)) }

// kernelCalling is a module whose kernel calls a function that it imports, or nothing.
// As most of DPC++'s do, it breaks a rule that drivers overlook.
func kernelCalling(name, imported string) []byte {
	var linkage, declaration, call string
	if imported != "" {
		linkage = fmt.Sprintf("OpDecorate %%f LinkageAttributes %q Import", imported)
		declaration = "%f = OpFunction %void None %type\n %m = OpFunctionParameter %int\n OpFunctionEnd"
		call = "%called = OpFunctionCall %void %f %sum"
	}
	return must(spirv.Assemble(fmt.Sprintf(`; Version: 1.0
		OpCapability Addresses
		OpCapability Linkage
		OpCapability Kernel
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %%k %q
		OpDecorate %%sum NoSignedWrap
		%s
		%%void = OpTypeVoid
		%%int = OpTypeInt 32 0
		%%type = OpTypeFunction %%void %%int
		%s
		%%k = OpFunction %%void None %%type
		%%n = OpFunctionParameter %%int
		%%body = OpLabel
		%%sum = OpIAdd %%int %%n %%n
		%s
		OpReturn
		OpFunctionEnd`, name, linkage, declaration, call)))
}

func library(t testing.TB, images ...offloadtest.Image) string {
	return offloadtest.Binary{Images: images, Flags: []string{"-shared", "-fPIC"}}.Link(t)
}

// inspectText runs inspect, and expects an exit code and that each expression matches what it prints.
func inspectText(t *testing.T, wantCode int, args []string, expressions ...string) string {
	t.Helper()
	printed, err := exec.Command("zetest", append([]string{"inspect"}, args...)...).CombinedOutput()
	if code := exitCode(err); code != wantCode {
		t.Errorf("exit code %d, want %d:\n%s", code, wantCode, printed)
	}
	for _, expression := range expressions {
		if !regexp.MustCompile("(?m)" + expression).Match(printed) {
			t.Errorf("no match for %q in:\n%s", expression, printed)
		}
	}
	return string(printed)
}

func TestALibraryOfManyKernelsFitsOneScreen(t *testing.T) {
	t.Parallel()
	const fp64, copies = 6, 40
	images := []offloadtest.Image{
		{Content: committedModule("spill.spv"), Compressed: true},
		{Content: kernelCalling("_ZTSN3app5ScaleIdLi4EEE", ""), Aspects: []int{fp64}},
		{Content: kernelCalling("linked", "f"), Imports: "f"},
		{Content: kernelCalling("unlinked1", "g")},
		{Content: kernelCalling("unlinked2", "g")},
		{Content: []byte(offload.ELFMagic), Target: "spir64_gen"},
	}
	for range copies {
		images = append(images, offloadtest.Image{Content: kernelCalling("_ZTSN3app5ScaleIfLi4EEE", "")})
	}
	path := library(t, images...)

	inspectText(t, 0, []string{path}, `app: 45 modules with 45 kernels$`, `also holds 1 native image for spir64_gen`,
		`^#1 +Scale<double, 4>$`, `and 35 more kernels`, `^Footnote: invalid by the specification.*: 44 modules`)
	inspectText(t, 0, []string{path, "--every-kernel"}, `app #44: SPIR-V`, `kernel +app::Scale<float, 4>$`)

	printed := inspectText(t, 1, []string{path, "--target", "dry:dg2", "--verbose"},
		`^dry:dg2 +41 +2 +2 +41 +1$`, `^dry:dg2 +8 +[1-9]\d+ +\d+ +#0 +spill$`,
		`^Failed to build: 2 modules on dry:dg2, such as #3$`, `^Skipped, as it needs fp64: #1 on dry:dg2$`,
		`^Skipped, as it needs code that the SYCL runtime links in: #2`)
	if builds := strings.Count(printed, "building a module"); builds != 5 {
		t.Errorf("%d builds, for 5 distinct modules that the GPU can take", builds)
	}

	gate := []string{path, "--target", "dry:dg2", "--max-spill", "0", "--kernel"}
	printed = inspectText(t, 0, append(gate, "Scale<*, 4>"), `^--kernel picks 41 modules with 41 kernels$`,
		`^40 builds succeeded, 1 build skipped, 0 spills over`)
	if lines := strings.Count(printed, "\n"); lines > 24 {
		t.Errorf("%d lines:\n%s", lines, printed)
	}
	inspectText(t, 3, append(gate, "<double"), `no kernel was held against --max-spill`)
	inspectText(t, 2, []string{path, "--kernel", "spill", "--kernel", "typo"}, `--kernel "typo" matches no kernel`)
}

func TestAModulesOwnOptionsReachTheCompiler(t *testing.T) {
	t.Parallel()
	const large = "-ze-opt-large-register-file"
	spilling := committedModule("spill.spv")
	path := library(t,
		offloadtest.Image{Content: spilling},
		offloadtest.Image{Content: spilling, CompileOptions: large},
		offloadtest.Image{Content: spilling, Numbers: map[string]int{"sycl-grf-size": 256}},
	)
	files := inspectJSON(t, 0, path, "--target", "dry:dg2").Files
	spill := func(i int) int { return *files[i].Kernels[0].Builds[0].Spill }
	if spill(1) >= spill(0) || spill(2) != spill(1) {
		t.Errorf("spills of %d, %d and %d bytes", spill(0), spill(1), spill(2))
	}
	if file := files[1]; file.Path != path || *file.Module != 1 || file.BuildOptions != large {
		t.Errorf("%+v", file)
	}
}

func TestACrashOnASYCLModuleNamesTheKnownDefect(t *testing.T) {
	t.Parallel()
	module := must(os.ReadFile("../../kernels/cases/builtin-cast-crashes.spv"))
	noOptions := offloadtest.Binary{Images: []offloadtest.Image{{Content: module}}, NoDescriptors: true}.Link(t)
	gpu := inspectJSON(t, 0, "spill.spv", "--target", "dry:dg2").GPUs[0]
	args := []string{noOptions, "--target", "dry:dg2"}

	if hasDefect(defect.BuiltinCast, report.Device{VendorID: family.IntelVendor, DriverVersion: gpu.DriverVersion}) {
		inspectText(t, 1, args, `Intel's compiler crashed`, `known defect builtin-cast-crashes`)
	} else {
		inspectText(t, 0, args, `^1 build succeeded`)
	}
}

func TestABinaryWithNoModulesSaysWhatItHolds(t *testing.T) {
	t.Parallel()
	bitcode := []offloadtest.Image{{Content: []byte(offload.BitcodeMagic)}}
	object := offloadtest.Binary{Images: bitcode, Flags: []string{"-c"}}.Link(t)
	aheadOfTime := library(t, offloadtest.Image{Content: []byte("!<arch>\n"), Target: "spir64_gen"})
	inspectText(t, 2, []string{object, aheadOfTime, library(t)},
		`an object file that holds LLVM bitcode for spir64.*link it`,
		`built only ahead of time: it holds 1 native image for spir64_gen`,
		`no SYCL device code`)
}

// BenchmarkInspectAgainstSPIRVVal sets inspect on a library beside spirv-val on its modules, one by one.
// ZETEST_SYCL_LIBRARY names the library, and is otherwise one made of the committed modules.
func BenchmarkInspectAgainstSPIRVVal(b *testing.B) {
	var committed []offloadtest.Image
	for _, path := range must(filepath.Glob("../../kernels/spv/*.spv")) {
		committed = append(committed, offloadtest.Image{Content: must(os.ReadFile(path))})
	}
	path := cmp.Or(os.Getenv("ZETEST_SYCL_LIBRARY"), library(b, committed...))
	modules := extractModules(b, path)

	var ours, theirs time.Duration
	var peakKiB int64
	for b.Loop() {
		started := time.Now()
		inspect := exec.Command("zetest", "inspect", path, "--format", "json")
		try(inspect.Run())
		ours += time.Since(started)
		peakKiB = max(peakKiB, inspect.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)

		started = time.Now()
		for _, module := range modules {
			if exitCode(exec.Command("spirv-val", module).Run()) > 1 {
				b.Fatalf("spirv-val failed on %s", module)
			}
		}
		theirs += time.Since(started)
	}
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "inspect/spirv-val")
	b.ReportMetric(float64(peakKiB>>10), "MiB-in-the-largest-process")
}

// extractModules gives each module of a binary a file of its own.
func extractModules(b *testing.B, path string) (modules []string) {
	file := must(os.Open(path))
	defer file.Close()
	folder := b.TempDir()
	for i, image := range must(offload.ReadBinary(io.NewSectionReader(file, 0, must(file.Stat()).Size()))).Images {
		if image.Form == offload.SPIRV {
			module := filepath.Join(folder, fmt.Sprint(i, ".spv"))
			try(os.WriteFile(module, must(image.Load(file)), 0o600))
			modules = append(modules, module)
		}
	}
	return modules
}
