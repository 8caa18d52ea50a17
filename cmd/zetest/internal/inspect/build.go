package inspect

import (
	"cmp"
	"errors"
	"fmt"

	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// built is one GPU's answer to a module.
type built struct {
	Error, Log string
	Kernels    []builtKernel
}

type builtKernel struct {
	ze.KernelProperties
	Error string
}

// settle puts the error of a build job into its result.
func settle(result built, err error) built {
	if err == nil {
		return result
	}
	if refusal, refused := errors.AsType[*ze.BuildError](err); refused {
		return built{Error: refusal.Err.Error(), Log: refusal.Log}
	}
	return built{Error: "the driver did not finish the build: " + explain(err)}
}

// addBuilds gives every kernel of the file one build for each GPU of the report.
func addBuilds(r *report.Inspection, file *report.File, results []built) {
	addUndescribed(file, results)
	for i, result := range results {
		place := r.GPUs[i].Place
		byName := map[string]builtKernel{}
		for _, k := range result.Kernels {
			byName[k.Name] = k
		}
		module := report.ModuleBuild{Place: place, Error: result.Error, Log: result.Log}
		for j := range file.Kernels {
			kernel := &file.Kernels[j]
			made, found := byName[kernel.Name]
			if !found {
				made.Error = cmp.Or(result.Error, fmt.Sprintf("the built module has no kernel %q", kernel.Name))
			}
			module.Error = cmp.Or(module.Error, made.Error)
			kernel.Builds = append(kernel.Builds, made.figures(place, r.MaxSpill))
		}
		file.Builds = append(file.Builds, module)
	}
}

// addUndescribed adds the kernels that a driver found and SPIRV-Tools could not.
func addUndescribed(file *report.File, results []built) {
	known := map[string]bool{}
	for _, k := range file.Kernels {
		known[k.Name] = true
	}
	for _, result := range results {
		for _, k := range result.Kernels {
			if !known[k.Name] {
				known[k.Name] = true
				file.Kernels = append(file.Kernels, report.Kernel{Name: k.Name, Signature: k.Name + "(?)"})
			}
		}
	}
}

func (k builtKernel) figures(place report.Place, maxSpill *int) report.KernelBuild {
	if k.Error != "" {
		return report.KernelBuild{Place: place, Error: k.Error}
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
