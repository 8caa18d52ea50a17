package report

import "slices"

// Tally counts what the verdict on an inspection rests on.
type Tally struct {
	Valid, Invalid, Unjudged, Errors, BadInputs int // files, each under its worst outcome
	Kernels                                     int
	BuildTally
}

// BuildTally counts the outcomes of builds.
type BuildTally struct {
	Built, Skipped, Failed          int // modules on GPUs
	KernelsBuilt, Spills, OverLimit int // kernels on GPUs
}

// Tally counts the outcomes.
func (r *Inspection) Tally() Tally {
	t := Tally{BuildTally: r.tallyBuilds(func(Place) bool { return true })}
	for _, file := range r.Files {
		t.countFile(file)
	}
	return t
}

// TallyOn counts the builds on one GPU.
func (r *Inspection) TallyOn(gpu Place) BuildTally {
	return r.tallyBuilds(func(place Place) bool { return place == gpu })
}

func (t *Tally) countFile(file File) {
	t.Kernels += len(file.Kernels)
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

func (r *Inspection) tallyBuilds(counts func(Place) bool) BuildTally {
	var t BuildTally
	for _, file := range r.Files {
		for _, build := range file.Builds {
			if counts(build.Place) {
				t.countModule(build)
			}
		}
		for _, kernel := range file.Kernels {
			for _, build := range kernel.Builds {
				if counts(build.Place) {
					t.countKernel(build)
				}
			}
		}
	}
	return t
}

func (t *BuildTally) countModule(build ModuleBuild) {
	switch {
	case build.Error != "":
		t.Failed++
	case build.Skipped != "":
		t.Skipped++
	default:
		t.Built++
	}
}

func (t *BuildTally) countKernel(build KernelBuild) {
	if build.Spill == nil {
		return
	}
	t.KernelsBuilt++
	if *build.Spill > 0 {
		t.Spills++
	}
	if build.OverLimit {
		t.OverLimit++
	}
}

// Invalid reports whether SPIRV-Tools found that the module breaks a rule of the specification.
func (f File) Invalid() bool { return f.BadInput == "" && f.Valid != nil && !*f.Valid }

// Condemns reports whether a module fails the run for being invalid. Drivers take many modules that the
// specification forbids, DPC++'s among them, so validity counts only for others, and when nothing else was asked.
func (r *Inspection) Condemns(file File) bool {
	return file.Invalid() && !file.SYCL && len(r.GPUs) == 0
}

// Refused reports whether bad input decides the run, whatever its Outcome. Only an interrupt outranks it.
func (r *Inspection) Refused() bool {
	return !r.Interrupted && slices.ContainsFunc(r.Files, func(file File) bool { return file.BadInput != "" })
}

// Outcome leaves bad input aside. A limit on spills that met no kernel at all has passed nothing.
func (r *Inspection) Outcome() Verdict {
	t := r.Tally()
	switch {
	case r.Interrupted:
		return Interrupted
	case t.Errors+t.Failed+t.OverLimit > 0 || slices.ContainsFunc(r.Files, r.Condemns):
		return Failed
	case r.MaxSpill != nil && t.Skipped > 0 && t.KernelsBuilt == 0:
		return NothingPassed
	}
	return Passed
}
