package stack

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/sim"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// Unmodelled is work that the simulator cannot do, which is no fault of the stack.
type Unmodelled struct{ Reason string }

func (u *Unmodelled) Error() string { return u.Reason }

// Trouble is a job's failure, with what was then found out about the device.
type Trouble struct {
	Err error
	// Ailment is nil if the device is well, and the failure was the job's own.
	Ailment *report.Ailment
	// Notes are the evidence, a line each.
	Notes []string
}

func (t *Trouble) Error() string {
	return strings.Join(append([]string{t.Err.Error()}, t.Notes...), "\n")
}
func (t *Trouble) Unwrap() error { return t.Err }

// InBuild reports whether a job failed in the compiler.
func InBuild(err error) bool {
	if crash, crashed := errors.AsType[*worker.Crash](err); crashed {
		return crash.During.Stage == Building
	}
	_, refused := errors.AsType[*ze.BuildError](err)
	return refused && !errors.Is(err, ze.ErrDeviceLost)
}

// symptomOf gives "" for a failure that casts no doubt on the device.
func symptomOf(err error) report.Symptom {
	crash, crashed := errors.AsType[*worker.Crash](err)
	_, refused := errors.AsType[*ze.CallError](err)
	switch {
	case errors.Is(err, ErrGone):
		return report.Gone
	case errors.Is(err, ze.ErrDeviceLost):
		return report.Reset
	case InBuild(err):
		return ""
	case crashed && crash.Late():
		return report.Hang
	case crashed:
		return report.Crash
	case refused:
		return report.Refusal
	}
	return ""
}

// diagnose finds out whether a job's failure is its own or the device's, by trying trivial work in a new
// worker. Without that, a hung GPU would cost a deadline for each check, and each would be blamed.
func (s *Session) diagnose(ctx context.Context, name string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if lack := sim.Lack(err); lack != "" {
		return &Unmodelled{Reason: lack}
	}
	symptom := symptomOf(err)
	if symptom == "" {
		return err
	}
	s.client.Kill()
	trouble := &Trouble{Err: err}
	_, hasWords := errors.AsType[*worker.Crash](err)
	if said := sim.LastWord(s.client.LastWords()); said != "" && !hasWords {
		trouble.Notes = append(trouble.Notes, "the simulator says that "+said)
	}

	ailment, notes := examine(symptom, s.outages, func(part report.Part) error { return s.pulse(ctx, part) })
	if ctx.Err() != nil { // the examination shows nothing, but the failure itself stands
		ailment, notes = unexamined(symptom), nil
	}
	trouble.Ailment = ailment
	trouble.Notes = append(trouble.Notes, notes...)
	s.outages.record(ailment, name)
	if s.GivenUp() != nil {
		s.client.Kill() // or a soak of other devices would keep it open
	}
	return trouble
}

// Screen tries trivial work on the device before any job has failed there, for when another device is sick.
// It gives the failure to report, if there is one.
func (s *Session) Screen(ctx context.Context) (failure report.Row, sick bool) {
	if s.GivenUp() != nil {
		return report.Row{}, false
	}
	s.client.Kill()
	ailment, notes := examine("", s.outages, func(part report.Part) error { return s.pulse(ctx, part) })
	s.outages.record(ailment, report.DeviceHealth)
	failure = report.Row{
		Name:    report.DeviceHealth,
		Device:  s.Device.Index,
		Status:  report.Error,
		Detail:  strings.Join(notes, "\n"),
		Ailment: ailment,
	}
	return failure, ailment != nil
}

// unexamined is the ailment that a symptom shows by itself, or nil.
func unexamined(symptom report.Symptom) *report.Ailment {
	if symptom != report.Gone && symptom != report.Reset {
		return nil
	}
	return &report.Ailment{Symptom: symptom, Parts: []report.Part{report.WholeDevice}}
}

// partsToTry starts with the part that all others need. A crash is the software's doing and costs
// little time, so it is left to each check that meets it, unless nothing at all works.
func partsToTry(symptom report.Symptom) []report.Part {
	if symptom == report.Crash {
		return []report.Part{report.WholeDevice}
	}
	return []report.Part{report.WholeDevice, report.Kernels, report.CopyEngine, report.SharedMemory}
}

// examine tries each part that is not known to be down. The ailment is nil if the device is not to blame.
func examine(symptom report.Symptom, known Outages, try func(report.Part) error) (*report.Ailment, []string) {
	if symptom == report.Gone {
		return unexamined(symptom), nil
	}
	ailment := &report.Ailment{Symptom: symptom}
	var notes []string
	for _, part := range partsToTry(symptom) {
		if known.Spare(part) != nil {
			continue
		}
		err := try(part)
		found := symptomOf(err)
		if found == "" {
			continue
		}
		// What lasts counts for more than what came first, as when a failed reset leaves a hung GPU wedged.
		if !ailment.Persists() && (symptom != report.Reset || part == report.WholeDevice) {
			ailment.Symptom = found
		}
		ailment.Parts = append(ailment.Parts, part)
		notes = append(notes, fmt.Sprintf("in a new process, %s %s", pulseWords[part], outcomeWords(found, err)))
		if part == report.WholeDevice || found == report.Reset {
			break
		}
	}
	switch {
	case ailment.Persists():
		return ailment, notes
	case symptom == report.Hang || symptom == report.Reset:
		return ailment, []string{"in a new process, trivial work succeeds"}
	}
	return nil, nil
}

// outcomeWords says in brief how trivial work failed.
func outcomeWords(symptom report.Symptom, err error) string {
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	firstLine = strings.TrimSuffix(firstLine, "; its last words:")
	crash, _ := errors.AsType[*worker.Crash](err)
	if symptom == report.Hang && crash.During.Stage == submitted {
		return fmt.Sprintf("does not finish in %v", crash.Deadline)
	}
	return "fails: " + firstLine
}

// record notes what must be left alone from now on.
func (o Outages) record(ailment *report.Ailment, foundBy string) {
	if !ailment.Serious() {
		return
	}
	for _, part := range ailment.Parts {
		o[part] = foundBy
	}
	if ailment.Symptom == report.Reset {
		o[report.WholeDevice] = foundBy
	}
}

// pulse tries trivial work on one part. It gives nil unless that shows the part to be unwell.
func (s *Session) pulse(ctx context.Context, part report.Part) error {
	// Even a short --timeout must not condemn a device that is only busy.
	const leastPatience = 10 * time.Second
	patience := max(s.timeout/6, leastPatience)
	if part == report.WholeDevice { // it comes first, while the kernel may still be resetting an engine
		patience = max(s.timeout/3, leastPatience)
	}
	allowance := func(stage worker.Stage) time.Duration {
		if stage == submitted {
			return patience
		}
		return leastStartup
	}
	_, err := pulseJob.send(ctx, s, worker.Watch{Allowance: allowance}, part)
	if ctx.Err() != nil || sim.Lack(err) != "" {
		return nil
	}
	return err
}
