package doctor

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"zetest/cmd/zetest/internal/doctor/ldso"
)

const readItsOutput = "# The end of its output, which is in this report, may say why."

// judgeEnding tells of a watched program that ended badly, unless a finding so far says why.
func judgeEnding(f *facts, known findings) *finding {
	p := f.upper.program
	if p == nil {
		return nil
	}
	usedStack := len(f.upper.applications) > 0
	switch {
	case p.succeeded() || known.hasError():
		return nil
	case !usedStack:
		return warnf(programFailed, "the program %s, before it was seen to use the stack", p.ending()).
			fix(readItsOutput, "# If it needs a Python or oneAPI environment, activate that, and run doctor again.")
	}
	if old := unansweredByLoader(f); old != nil {
		return old
	}
	failure := unexplainedEnding(f, p)
	if known.blameFor(failure) {
		return nil
	}
	return failure
}

// unseenProgram says what the record of a watched program does not show.
func unseenProgram(f *facts) *finding {
	p := f.upper.program
	switch {
	case p == nil:
		return nil
	case !p.recorded:
		return infof(unknown, "what the program loaded is unknown, as the dynamic linker kept no record").
			seen("it keeps none for a static or setuid program, or for one that does not use glibc")
	case p.recordError != nil:
		return infof(unknown, "a part of the dynamic linker's record could not be read").seen(p.recordError.Error())
	case f.upper.anyApplication(application.hasUntracedCopy):
		return infof(unknown, "the release of a library that the program loaded is unknown").
			seen("it found it by a relative path, from another working directory; start it from there")
	case len(f.upper.applications) == 0:
		return infof(unknown, "the program was not seen to load any library of the stack").
			seen("doctor cannot watch a child process that has an empty environment, or that runs in a container")
	}
	return nil
}

// hasUntracedCopy reports whether the record names one of its libraries by a path that leads nowhere from here.
func (a application) hasUntracedCopy() bool {
	return slices.ContainsFunc(a.libraries, func(l ldso.Library) bool { return l.Path != "" && !path.IsAbs(l.Path) })
}

// unansweredByLoader blames an old loader for a program that failed after it looked for functions there in vain.
func unansweredByLoader(f *facts) *finding {
	const mostShown = 4
	asked := f.upper.program.unanswered
	for _, a := range f.upper.applications {
		loader := a.libraries.find(loaderName)
		if len(asked) > 0 && loaderVersion(loader.Path).before(loaderForTodaysSYCL) {
			const message = "the Level Zero loader, %s, lacks functions that the program asked for"
			return errorf(loaderTooOld, message, loader.Path).
				seen("such as " + strings.Join(asked[:min(len(asked), mostShown)], ", ")).
				fix(f.newerLoader())
		}
	}
	return nil
}

// unexplainedEnding only warns of a program that gave up by itself, which it may well do for reasons of its own.
func unexplainedEnding(f *facts, p *program) *finding {
	message := "the program " + p.ending() + " after it had loaded the stack"
	switch {
	case p.Late:
		return errorf(programHung, "%s", message).
			fix("# If it merely takes that long, give doctor a longer --timeout. Otherwise, look for hangs:",
				"sudo dmesg | grep -E 'i915|xe '")
	case !p.crashed():
		return warnf(programFailed, "%s", message).fix(readItsOutput)
	}
	crash := errorf(programCrashed, "%s", message)
	for _, a := range f.upper.applications {
		if oldCompiler(f, a.libraries, a.name) != nil {
			crash.seen(a.libraries.find(compilerPrefix).Path + " is known to crash on modules such as DPC++ makes")
			break
		}
	}
	return crash.fix(
		"# The fault may be the program's own. To see where it dies, run it under gdb.",
		"# If that is in Intel's libraries, upgrade them.",
		f.distro.newerDriver())
}

func (p *program) succeeded() bool { return p.ExitCode == 0 }

// signal also reads the exit status by which a shell tells of a signal that ended its child.
func (p *program) signal() string {
	const shellsOffset = 128
	if p.ExitCode > shellsOffset {
		return unix.SignalName(syscall.Signal(p.ExitCode - shellsOffset))
	}
	return p.Signal
}

// crashed leaves out SIGABRT, which is also how C++ ends on an exception that nothing catches.
func (p *program) crashed() bool {
	return slices.Contains([]string{"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE"}, p.signal())
}

// ending completes a sentence about the program.
func (p *program) ending() string {
	switch {
	case p.Late:
		return "did not end within " + p.deadline
	case p.Signal != "":
		return "died of " + p.Signal
	case p.signal() != "":
		return fmt.Sprintf("exited with status %d, as a shell does after %s", p.ExitCode, p.signal())
	}
	return fmt.Sprintf("exited with status %d", p.ExitCode)
}
