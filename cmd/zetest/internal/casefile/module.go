package casefile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"strings"
	"time"

	"zetest/cmd/zetest/internal/offload"
	"zetest/cmd/zetest/internal/spirvjob"
	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
)

// Tools are [spirv.Describe] and [spirv.Validate], or the same by way of a worker.
type Tools struct {
	Describe func(code []byte) (*spirv.Module, error)
	Validate func(code []byte) error
}

// ToolsIn runs SPIRV-Tools in the client's worker.
func ToolsIn(ctx context.Context, client *worker.Client, timeout time.Duration) Tools {
	describe := func(code []byte) (*spirv.Module, error) {
		return spirvjob.Describe.Call(ctx, client, code, worker.Within(timeout))
	}
	validate := func(code []byte) error {
		_, err := spirvjob.Validate.Call(ctx, client, code, worker.Within(timeout))
		if !errors.Is(err, spirvjob.ErrRejected) { // a crash or a missed deadline says nothing of the module
			return nil
		}
		return err
	}
	return Tools{Describe: describe, Validate: validate}
}

// A description is what SPIRV-Tools makes of a module.
type description struct {
	*spirv.Module
	// invalid is as in [Case].
	invalid string
}

// modules describes each module once, however many cases have it.
type modules struct {
	tools     Tools
	described map[[sha256.Size]byte]*description
}

// describe refuses a module that no driver could be blamed for refusing.
func (m *modules) describe(file File, code []byte) (*description, error) {
	if known := m.described[file.Digest]; known != nil {
		return known, nil
	}
	if bytes.HasPrefix(code, []byte(elf.ELFMAG)) {
		return nil, errors.New("it is an ELF file, not a SPIR-V binary; " +
			"a SYCL program writes its modules as .spv files if you run it with SYCL_DUMP_IMAGES=1")
	}
	if !bytes.HasPrefix(code, []byte(offload.ModuleMagic)) {
		return nil, errors.New("it is not a SPIR-V binary; zetest inspect says what it is, and how to get one")
	}
	module, err := m.tools.Describe(code)
	// What the tools are too old for, they step over.
	if module == nil || err != nil && !errors.Is(err, spirv.ErrToolsTooOld) {
		return nil, fmt.Errorf("SPIRV-Tools cannot read it: %w", err)
	}
	if len(module.Kernels) == 0 {
		return nil, errors.New("it has no kernels")
	}
	if module.Addressing != "Physical64" {
		return nil, errors.New("its addressing is not the 64-bit one that Level Zero requires: compile it for spir64")
	}
	described := &description{Module: module}
	if err := m.tools.Validate(code); err != nil && !errors.Is(err, spirv.ErrToolsTooOld) {
		described.invalid, _, _ = strings.Cut(err.Error(), "\n")
	}
	m.described[file.Digest] = described
	return described, nil
}
