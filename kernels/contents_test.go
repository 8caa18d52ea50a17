package kernels

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"zetest/spirv"
)

func disassemble(m Module) (string, error) {
	code, err := m.SPIRV()
	if err != nil {
		return "", err
	}
	return spirv.Disassemble(code)
}

// The disassembler names each constant by its value, and each pointer type by its storage class.
var (
	atomicInstruction = regexp.MustCompile(`(?m)(?:OpAtomicStore|= OpAtomic\w+ %\w+) (%\w+) (%\w+) .*$`)
	pointerDefinition = regexp.MustCompile(`(%\w+) = Op\w+ %_ptr_([A-Za-z]+)_`)
)

const deviceScope = "%uint_1"

// With a group's scope, a device may keep a cell in one group's cache, and a check would blame it for that.
func TestAtomicsThatOtherGroupsCanReachHaveDeviceScope(t *testing.T) {
	entries, err := files.ReadDir("spv")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".spv")
		isAboutAtomics := strings.HasPrefix(name, "atomic")
		text, err := disassemble(Module(name))
		if errors.Is(err, spirv.ErrToolsTooOld) && !isAboutAtomics {
			continue
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		storageOf := map[string]string{}
		for _, match := range pointerDefinition.FindAllStringSubmatch(text, -1) {
			storageOf[match[1]] = match[2]
		}
		reachable := 0
		for _, match := range atomicInstruction.FindAllStringSubmatch(text, -1) {
			instruction, pointer, scope := match[0], match[1], match[2]
			if storageOf[pointer] == "Workgroup" {
				continue
			}
			reachable++
			if scope != deviceScope {
				t.Errorf("%s lacks device scope in %s", name, instruction)
			}
		}
		if isAboutAtomics && reachable == 0 {
			t.Errorf("found no atomic on global memory in %s", name)
		}
	}
}

// No simulated or CPU target reorders memory, so only this would notice an order that went missing.
func TestMessagesAreReleasedAndAcquired(t *testing.T) {
	const (
		relaxed = "%uint_0"
		// Each is an order and the bit for global memory.
		acquire, release, both = "%uint_514", "%uint_516", "%uint_520"
	)
	text, err := disassemble("atomic_order")
	if err != nil {
		t.Fatal(err)
	}
	ordering := regexp.MustCompile(`Op(?:Atomic\w+ .*?|MemoryBarrier )` + deviceScope + ` (%\w+)`)
	for kernel, want := range map[string][]string{
		"last_group_atomic": {both},
		"chain_atomic":      {both},
		"flag_atomic":       {release, acquire},
		"last_group_fence":  {release, relaxed, acquire},
		"chain_fence":       {release, relaxed, acquire},
		"flag_fence":        {release, relaxed, relaxed, acquire},
	} {
		body := regexp.MustCompile(`(?s)%` + kernel + ` = OpFunction .*?OpFunctionEnd`).FindString(text)
		var got []string
		for _, match := range ordering.FindAllStringSubmatch(body, -1) {
			got = append(got, match[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the semantics %v at device scope, want %v", kernel, got, want)
		}
	}
}

func TestTheSYCLModuleUsesWhatItDeclares(t *testing.T) {
	text, err := disassemble("sycl")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"; Version: 1.4",
		"SPV_KHR_expect_assume", "OpAssumeTrueKHR",
		"SPV_INTEL_fp_fast_math_mode", "AllowReassoc",
		"SPV_INTEL_memory_access_aliasing", "NoAliasINTELMask",
		"OpBitcast %_ptr_CrossWorkgroup_ulong %gl_GlobalInvocationID",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}
