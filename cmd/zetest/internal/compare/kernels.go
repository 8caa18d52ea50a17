package compare

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

// This file matches the kernels of two inspections.

// A kernelResult is what one GPU made of one kernel. The zero value is an absent one.
type kernelResult struct {
	name, path, module string
	report.Side
}

func kernelsOn(gpu report.Place, r *report.Inspection) []kernelResult {
	var results []kernelResult
	for _, file := range r.Files {
		add := func(name string, side report.Side) {
			results = append(results, kernelResult{name: name, path: file.Path, module: file.Name(), Side: side})
		}
		if why := failureWithoutKernels(file, gpu); why != "" {
			add("(all of "+filepath.Base(file.Path)+")", report.Side{Status: report.Fail, Detail: why})
		}
		for _, kernel := range file.Kernels {
			i := slices.IndexFunc(kernel.Builds, func(b report.KernelBuild) bool { return b.Place == gpu })
			if i >= 0 {
				add(kernel.Name, sideOfBuild(kernel.Builds[i]))
			}
		}
	}
	return results
}

// failureWithoutKernels keeps a file that has broken from passing for kernels that were merely removed.
func failureWithoutKernels(file report.File, gpu report.Place) string {
	if file.BadInput != "" || len(file.Kernels) > 0 {
		return file.BadInput
	}
	if len(file.Builds) == 0 && len(file.Errors) > 0 {
		return file.Errors[0]
	}
	for _, build := range file.Builds {
		if build.Place == gpu {
			return build.Error
		}
	}
	return ""
}

func sideOfBuild(build report.KernelBuild) report.Side {
	switch {
	case build.Skipped != "":
		return report.Side{Status: report.Skip, Detail: build.Skipped}
	case build.Spill == nil:
		return report.Side{Status: report.Fail, Detail: build.Error}
	}
	return report.Side{Status: report.Built, Spill: build.Spill}
}

// severity orders the copies of one kernel.
func (k kernelResult) severity() int {
	switch k.Status {
	case report.Fail:
		return math.MaxInt
	case report.Skip:
		return math.MaxInt - 1
	}
	return *k.Spill
}

type kernelPair struct{ old, now kernelResult }

// A kernelKey is what two results must share to be taken for the same kernel.
type kernelKey struct{ name, file string }

// kernelKeys go from the surest. A module's index is in none, since it changes with every kernel that is added,
// and a file's folder and name change between a project's builds and versions.
var kernelKeys = []func(kernelResult) kernelKey{
	func(k kernelResult) kernelKey { return kernelKey{k.name, k.path} },
	func(k kernelResult) kernelKey { return kernelKey{k.name, filepath.Base(k.path)} },
	func(k kernelResult) kernelKey { return kernelKey{name: k.name} },
}

// pairKernels leaves one side of a pair absent for a kernel that only one report has.
func pairKernels(old, now []kernelResult) []kernelPair {
	var pairs []kernelPair
	for _, keyOf := range kernelKeys {
		earlier := map[kernelKey][]kernelResult{}
		for _, k := range old {
			earlier[keyOf(k)] = append(earlier[keyOf(k)], k)
		}
		var unpaired []kernelResult
		for _, copies := range partition.By(now, keyOf) {
			key := keyOf(copies[0])
			if earlier[key] == nil {
				unpaired = append(unpaired, copies...)
				continue
			}
			pairs = append(pairs, pairCopies(earlier[key], copies)...)
			delete(earlier, key)
		}
		old = slices.DeleteFunc(old, func(k kernelResult) bool { return earlier[keyOf(k)] == nil })
		now = unpaired
	}
	for _, k := range now {
		pairs = append(pairs, kernelPair{now: k})
	}
	for _, k := range old {
		pairs = append(pairs, kernelPair{old: k})
	}
	return pairs
}

// pairCopies is for namesakes, as a library has a template's kernel once for each source file that uses it.
// Those that have not changed pair off first, and the rest by rank. A further copy is held against the worst old one.
func pairCopies(old, now []kernelResult) []kernelPair {
	bestFirst := func(a, b kernelResult) int { return cmp.Compare(a.severity(), b.severity()) }
	slices.SortStableFunc(old, bestFirst)
	slices.SortStableFunc(now, bestFirst)
	worst := old[len(old)-1]

	var pairs []kernelPair
	var changed []kernelResult
	for _, k := range now {
		i, unchanged := slices.BinarySearchFunc(old, k, bestFirst)
		if !unchanged {
			changed = append(changed, k)
			continue
		}
		pairs = append(pairs, kernelPair{old: old[i], now: k})
		old = slices.Delete(old, i, i+1)
	}
	for _, k := range changed {
		if len(old) == 0 {
			old = append(old, worst)
		}
		pairs = append(pairs, kernelPair{old: old[0], now: k})
		old = old[1:]
	}
	for _, k := range old {
		pairs = append(pairs, kernelPair{old: k})
	}
	return pairs
}
