package report

import "fmt"

// Inspection is the document of "inspect".
type Inspection struct {
	Preamble
	Tools      string `json:"spirv_tools"`
	BuildFlags string `json:"build_flags,omitempty"`
	MaxSpill   *int   `json:"max_spill_bytes,omitempty"`
	// KernelPatterns are those of --kernel. With any, Files has only the kernels that match, and their modules.
	KernelPatterns []string `json:"kernel_patterns,omitempty"`
	GPUs           []GPU    `json:"devices"`
	// LeftOut are the GPUs of dry:all that the installed driver could not imitate.
	LeftOut     []LeftOut `json:"left_out,omitempty"`
	Binaries    []Binary  `json:"binaries,omitempty"`
	Files       []File    `json:"files"`
	Interrupted bool      `json:"interrupted,omitempty"`
}

// Place is a device of a target.
type Place struct {
	Target Target `json:"target"`
	Device int    `json:"device"`
}

// Label leaves the index out for a dry target, which has one device.
func (p Place) Label() string {
	if p.Target.Dry() {
		return string(p.Target)
	}
	return fmt.Sprintf("%s %d", p.Target, p.Device)
}

// GPU is a device that modules are built for.
type GPU struct {
	Place
	Name          string `json:"name"`
	DriverVersion string `json:"driver_version"`
	// RoundsSpill marks a driver that rounds spills up, and can count private arrays in them.
	RoundsSpill bool `json:"rounds_spill"`
}

// LeftOut is a target that gave no device.
type LeftOut struct {
	Target Target `json:"target"`
	Reason string `json:"reason"`
}

// Binary is an input that holds modules: a SYCL program or library, or modules laid end to end.
type Binary struct {
	Path string `json:"path"`
	// Modules and Kernels count all that it holds, whatever --kernel picks.
	Modules int      `json:"modules"`
	Kernels int      `json:"kernels"`
	Notes   []string `json:"notes,omitempty"`
}

// File is what was learnt about one module, or about an input that gave none.
type File struct {
	Path string `json:"path"`
	// Module counts from 0 among the modules of a [Binary]. It is nil for a file that is one module.
	Module *int `json:"module,omitempty"`
	// SYCL marks a module out of a file from DPC++, and BuildOptions are those that the file has for it.
	SYCL         bool   `json:"sycl,omitempty"`
	BuildOptions string `json:"build_options,omitempty"`
	// Valid is nil if SPIRV-Tools could not tell. Reason explains anything but true.
	Valid  *bool  `json:"valid"`
	Reason string `json:"reason,omitempty"`
	// BadInput says why the file cannot serve, and what to do.
	BadInput string `json:"bad_input,omitempty"`
	// Errors are the crashes and missed deadlines of SPIRV-Tools.
	Errors       []string      `json:"errors,omitempty"`
	Notes        []string      `json:"notes,omitempty"`
	Version      string        `json:"spirv_version,omitempty"`
	Addressing   string        `json:"addressing,omitempty"`
	Capabilities []string      `json:"capabilities"`
	Extensions   []string      `json:"extensions"`
	Kernels      []Kernel      `json:"kernels"`
	Builds       []ModuleBuild `json:"builds"`
	Disassembly  string        `json:"disassembly,omitempty"`
}

// Name tells a module from the others of its binary.
func (f File) Name() string {
	if f.Module == nil {
		return f.Path
	}
	return fmt.Sprintf("%s #%d", f.Path, *f.Module)
}

// ModuleBuild is a GPU's answer to a whole module.
type ModuleBuild struct {
	Place
	// Flags are all that the compiler was given: the module's own, and then those of --build-flags.
	Flags string `json:"flags,omitempty"`
	// Skipped says what the module needs and cannot have on this GPU. There is then no Error.
	Skipped string `json:"skipped,omitempty"`
	Error   string `json:"error,omitempty"`
	// Crashed says that the Error is a crash of the compiler, and Advice what to try.
	Crashed bool   `json:"crashed,omitempty"`
	Advice  string `json:"advice,omitempty"`
	Log     string `json:"log,omitempty"`
}

// Kernel is an entry point, with what each GPU made of it.
type Kernel struct {
	Name                 string        `json:"name"`
	Demangled            string        `json:"demangled,omitempty"`
	Signature            string        `json:"signature"`
	RequiredSubgroupSize int           `json:"required_subgroup_size,omitempty"`
	RequiredGroupSize    [3]int        `json:"required_group_size,omitzero"`
	Builds               []KernelBuild `json:"builds"`
}

// KernelBuild is one kernel on one GPU. If it failed or was skipped its figures
// are null, so that no script reads it as free of spills.
type KernelBuild struct {
	Place
	Skipped       string `json:"skipped,omitempty"`
	Error         string `json:"error,omitempty"`
	SubgroupSize  *int   `json:"subgroup_size"`
	Spill         *int   `json:"spill_bytes"`
	SpillPerLane  *int   `json:"spill_bytes_per_lane"`
	PrivateMemory *int   `json:"private_bytes"`
	LocalMemory   *int   `json:"local_memory_bytes"`
	OverLimit     bool   `json:"over_max_spill,omitempty"`
}
