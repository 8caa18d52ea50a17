package report

// Inspection is the document of "inspect".
type Inspection struct {
	Preamble
	Tools      string `json:"spirv_tools"`
	BuildFlags string `json:"build_flags,omitempty"`
	MaxSpill   *int   `json:"max_spill_bytes,omitempty"`
	GPUs       []GPU  `json:"devices"`
	// LeftOut are the GPUs of dry:all that the installed driver could not imitate.
	LeftOut     []LeftOut `json:"left_out,omitempty"`
	Files       []File    `json:"files"`
	Interrupted bool      `json:"interrupted,omitempty"`
}

// Place is a device of a target.
type Place struct {
	Target Target `json:"target"`
	Device int    `json:"device"`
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

// File is what was learnt about one input.
type File struct {
	Path string `json:"path"`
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

// ModuleBuild is a GPU's answer to a whole module.
type ModuleBuild struct {
	Place
	Error string `json:"error,omitempty"`
	Log   string `json:"log,omitempty"`
}

// Kernel is an entry point, with what each GPU made of it.
type Kernel struct {
	Name                 string        `json:"name"`
	Signature            string        `json:"signature"`
	RequiredSubgroupSize int           `json:"required_subgroup_size,omitempty"`
	RequiredGroupSize    [3]int        `json:"required_group_size,omitzero"`
	Builds               []KernelBuild `json:"builds"`
}

// KernelBuild is one kernel on one GPU. With an Error its figures are null,
// so that no script reads a failed build as free of spills.
type KernelBuild struct {
	Place
	Error         string `json:"error,omitempty"`
	SubgroupSize  *int   `json:"subgroup_size"`
	Spill         *int   `json:"spill_bytes"`
	SpillPerLane  *int   `json:"spill_bytes_per_lane"`
	PrivateMemory *int   `json:"private_bytes"`
	LocalMemory   *int   `json:"local_memory_bytes"`
	OverLimit     bool   `json:"over_max_spill,omitempty"`
}

// Tally counts what the verdict on an inspection rests on.
type Tally struct {
	Valid, Invalid, Unjudged, Errors, BadInputs int // files, each under its worst outcome
	Builds, FailedBuilds                        int // modules on GPUs
	OverLimit                                   int // kernels on GPUs
}

// Tally counts the outcomes.
func (r *Inspection) Tally() Tally {
	var t Tally
	for _, file := range r.Files {
		t.countFile(file)
		t.countBuilds(file)
	}
	return t
}

func (t *Tally) countFile(file File) {
	switch {
	case file.BadInput != "":
		t.BadInputs++
	case len(file.Errors) > 0:
		t.Errors++
	case file.Valid == nil:
		t.Unjudged++
	case *file.Valid:
		t.Valid++
	default:
		t.Invalid++
	}
}

func (t *Tally) countBuilds(file File) {
	for _, build := range file.Builds {
		t.Builds++
		if build.Error != "" {
			t.FailedBuilds++
		}
	}
	for _, kernel := range file.Kernels {
		for _, build := range kernel.Builds {
			if build.OverLimit {
				t.OverLimit++
			}
		}
	}
}

// Failed leaves bad input aside. Drivers take many modules that the
// specification forbids, so validity counts only when nothing else was asked.
func (r *Inspection) Failed() bool {
	t := r.Tally()
	onlyValidated := len(r.GPUs) == 0
	return t.Errors+t.FailedBuilds+t.OverLimit > 0 || onlyValidated && t.Invalid > 0
}
