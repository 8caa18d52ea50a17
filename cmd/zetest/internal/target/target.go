// Package target checks --target, and turns it into the environment that makes the loader load the right driver.
package target

import (
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/report"
)

// All lists every target.
func All() []report.Target {
	plain := []report.Target{report.TargetGPU, report.TargetCPU, report.TargetOpenCL}
	return slices.Concat(plain, Simulated(), Dry())
}

// Dry lists the dry targets, oldest first. The installed driver may know fewer.
func Dry() []report.Target {
	var targets []report.Target
	for _, model := range family.Models() {
		targets = append(targets, report.Target(report.DryPrefix+model.Name))
	}
	return targets
}

// Simulated lists the sim targets, oldest first. The installed driver may know fewer.
func Simulated() []report.Target {
	var targets []report.Target
	for _, model := range family.Models() {
		if model.Simulated() {
			targets = append(targets, report.Target(report.SimPrefix+model.Name))
		}
	}
	return targets
}

// ModelNames lists, for a message, the GPUs of dry or sim targets.
func ModelNames(targets []report.Target) string {
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = t.Model()
	}
	return strings.Join(names, ", ")
}

// Parse checks a target's name.
func Parse(name string) (report.Target, error) {
	t := report.Target(strings.ToLower(strings.TrimSpace(name)))
	if slices.Contains(All(), t) {
		return t, nil
	}
	return "", fmt.Errorf("unknown target %q: use gpu, cpu, opencl, sim: with one of %s, or dry: with one of %s",
		name, ModelNames(Simulated()), ModelNames(Dry()))
}

// Model is the GPU that a dry or sim target stands in for. It is zero for any other.
func Model(t report.Target) family.Model {
	for _, model := range family.Models() {
		if model.Name == t.Model() {
			return model
		}
	}
	return family.Model{}
}
