package doctor

import (
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// The codes name each kind of finding for good. docs/troubleshooting.md explains them.
const (
	noGPU               report.Code = "no-gpu"
	gpuUnsupported      report.Code = "gpu-unsupported"
	gpuUnknown          report.Code = "gpu-unknown"
	gpuReserved         report.Code = "gpu-reserved"
	kernelDriverBlocked report.Code = "kernel-driver-blocked"
	kernelTooOld        report.Code = "kernel-too-old"
	kernelDriverMissing report.Code = "kernel-driver-missing"
	kernelDriverWrong   report.Code = "kernel-driver-wrong"
	firmwareMissing     report.Code = "firmware-missing"
	gpuWedged           report.Code = "gpu-wedged"
	gpuHang             report.Code = "gpu-hang"
	gpuReset            report.Code = "gpu-reset"
	smallBAR            report.Code = "small-bar"
	deviceNotPassed     report.Code = "device-not-passed"
	deviceNodeMissing   report.Code = "device-node-missing"
	deviceNoAccess      report.Code = "device-no-access"
	wslLibraryMissing   report.Code = "wsl-library-missing"
	loaderMissing       report.Code = "loader-missing"
	loaderTooOld        report.Code = "loader-too-old"
	driverMissing       report.Code = "driver-missing"
	driverTooOld        report.Code = "driver-too-old"
	legacyDriverNeeded  report.Code = "legacy-driver-needed"
	compilerMissing     report.Code = "compiler-missing"
	compilerMismatch    report.Code = "compiler-mismatch"
	dependencyMissing   report.Code = "dependency-missing"
	dependencyTooOld    report.Code = "dependency-too-old"
	libraryNotInCache   report.Code = "library-not-in-cache"
	libraryDamaged      report.Code = "library-damaged"
	libraryShadowed     report.Code = "library-shadowed"
	condaShadows        report.Code = "conda-shadows"
	knownBadPair        report.Code = "known-bad-pair"
	envSet              report.Code = "env-set"
	envBreaksStack      report.Code = "env-breaks-stack"
	initFailed          report.Code = "init-failed"
	gpuNotListed        report.Code = "gpu-not-listed"
	queryFailed         report.Code = "query-failed"
	buildFailed         report.Code = "build-failed"
	executionFailed     report.Code = "execution-failed"
	unknown                         = report.CodeUnknown
	nothingToJudge      report.Code = "nothing-to-judge"
)

// Severity starts a finding, as in Warn.finding(code, ...).
type Severity report.Severity

// The severities.
const (
	Error = Severity(report.SeverityError)
	Warn  = Severity(report.SeverityWarn)
	Info  = Severity(report.SeverityInfo)
)

// Finding is a [report.Finding] while the rules still work on it. It may yet name the user.
type Finding struct {
	Code     report.Code
	Severity Severity
	Message  string
	Evidence []string
	Fix      string

	// suspectIn lists the failures of a live run that this finding would explain.
	suspectIn []report.Code
	// rebootAdvice is set for a sick GPU. It holds whatever turns out to be the cause.
	rebootAdvice string
}

func (s Severity) finding(code report.Code, format string, args ...any) *Finding {
	return &Finding{Code: code, Severity: s, Message: fmt.Sprintf(format, args...)}
}

// seen adds evidence, leaving out empty lines.
func (f *Finding) seen(evidence ...string) *Finding {
	for line := range strings.Lines(strings.Join(evidence, "\n")) {
		if line = strings.TrimSpace(line); line != "" {
			f.Evidence = append(f.Evidence, line)
		}
	}
	return f
}

func (f *Finding) fix(lines ...string) *Finding {
	f.Fix = strings.Join(lines, "\n")
	return f
}

func (f *Finding) explains(failures ...report.Code) *Finding {
	f.suspectIn = failures
	return f
}

// findings is a list that rules add to; nil stands for nothing to say.
type findings []*Finding

func (list *findings) add(more ...*Finding) {
	for _, f := range more {
		if f != nil && !slices.ContainsFunc(*list, func(old *Finding) bool { return old.Message == f.Message }) {
			*list = append(*list, f)
		}
	}
}

func (list findings) firstError() *Finding {
	for _, f := range list {
		if f.Severity == Error {
			return f
		}
	}
	return nil
}
