package inspect

import (
	"cmp"
	"fmt"

	"zetest/cmd/zetest/internal/kernelname"
	"zetest/cmd/zetest/internal/report"
	"zetest/spirv"
	"zetest/ze"
)

// built is one GPU's answer to a module. Its fields are as in [report.ModuleBuild].
type built struct {
	Flags, Skipped, Error, Advice, Log string
	Crashed                            bool
	// Refused says that the Error is the compiler's own answer, and not a crash or a missed deadline.
	Refused bool
	Kernels []builtKernel
}

type builtKernel struct {
	ze.KernelProperties
	Skipped, Error string
	// Unlinked says that the Error is for want of another module.
	Unlinked bool
}

// addBuilds gives every kernel of the file one build for each GPU of the report.
func addBuilds(r *report.Inspection, file *report.File, results []built) {
	for i, result := range results {
		module := report.ModuleBuild{
			Place:   r.GPUs[i].Place,
			Flags:   result.Flags,
			Skipped: result.Skipped,
			Error:   result.Error,
			Crashed: result.Crashed,
			Advice:  result.Advice,
			Log:     result.Log,
		}
		byName := map[string]builtKernel{}
		for _, k := range result.Kernels {
			byName[k.Name] = k
		}
		for j := range file.Kernels {
			kernel := &file.Kernels[j]
			made, found := byName[kernel.Name]
			if !found {
				made = result.inPlaceOf(kernel.Name)
			}
			module.Error = cmp.Or(module.Error, made.Error)
			module.Skipped = cmp.Or(module.Skipped, made.Skipped)
			kernel.Builds = append(kernel.Builds, made.figures(module.Place, r.MaxSpill))
		}
		if module.Error != "" {
			module.Skipped = ""
		}
		file.Builds = append(file.Builds, module)
	}
}

// inPlaceOf stands for a kernel that the driver did not give.
func (b built) inPlaceOf(name string) builtKernel {
	if b.Skipped != "" {
		return builtKernel{Skipped: b.Skipped}
	}
	return builtKernel{Error: cmp.Or(b.Error, fmt.Sprintf("the built module has no kernel %q", name))}
}

// undescribed lists the kernels that a driver found and SPIRV-Tools could not.
func undescribed(description *spirv.Module, results []built) []report.Kernel {
	known := map[string]bool{}
	if description != nil {
		for _, k := range description.Kernels {
			known[k.Name] = true
		}
	}
	var more []report.Kernel
	for _, result := range results {
		for _, k := range result.Kernels {
			if !known[k.Name] {
				known[k.Name] = true
				demangled := kernelname.Demangle(k.Name)
				more = append(more, report.Kernel{Name: k.Name, Demangled: demangled, Signature: k.Name + "(?)"})
			}
		}
	}
	return more
}

func (k builtKernel) figures(place report.Place, maxSpill *int) report.KernelBuild {
	if k.Error != "" || k.Skipped != "" {
		return report.KernelBuild{Place: place, Skipped: k.Skipped, Error: k.Error}
	}
	lanes := max(k.SubgroupSize, 1)
	perLane := (k.Spill + lanes - 1) / lanes
	return report.KernelBuild{
		Place:         place,
		SubgroupSize:  &k.SubgroupSize,
		Spill:         &k.Spill,
		SpillPerLane:  &perLane,
		OverLimit:     maxSpill != nil && k.Spill > *maxSpill,
		PrivateMemory: &k.PrivateMemory,
		LocalMemory:   &k.LocalMemory,
	}
}
