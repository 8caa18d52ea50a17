package casefile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"zetest/cmd/zetest/internal/spirvjob"
	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
)

// Describer is [spirv.Describe], or the same by way of a worker.
type Describer func(code []byte) (*spirv.Module, error)

// DescribeIn runs SPIRV-Tools in the client's worker.
func DescribeIn(ctx context.Context, client *worker.Client, timeout time.Duration) Describer {
	return func(code []byte) (*spirv.Module, error) {
		return spirvjob.Describe.Call(ctx, client, code, worker.Within(timeout))
	}
}

// modules describes each module once, however many cases have it.
type modules struct {
	describer Describer
	described map[[sha256.Size]byte]*spirv.Module
}

// describe refuses a module that no driver could be blamed for refusing.
func (m *modules) describe(file File, code []byte) (*spirv.Module, error) {
	const littleEndianMagic = "\x03\x02\x23\x07"
	if module := m.described[file.Digest]; module != nil {
		return module, nil
	}
	if !bytes.HasPrefix(code, []byte(littleEndianMagic)) {
		return nil, errors.New("it is not a SPIR-V binary; zetest inspect says what it is, and how to get one")
	}
	module, err := m.describer(code)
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
	m.described[file.Digest] = module
	return module, nil
}
