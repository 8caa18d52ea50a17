package check

import (
	"errors"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/sim"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
	"zetest/ze"
)

// Settings are what the user chose for a run.
type Settings struct {
	Target target.Target
	Level  Level
	Seed   uint32
	// Named says that the user asked for this check by its exact name.
	Named bool
}

// Outcome is how one run of a check ended.
type Outcome struct {
	Status Status
	Detail string
	// Defect is the ID of the known defect that explains all that was wrong, if one does.
	Defect string
	// Sidesteps says that the device has the check's [Check.Sidesteps].
	Sidesteps bool
	// Lost says that the device is gone.
	Lost bool
	// Tainted says that work may be in flight, so the process must not go on or free anything.
	Tainted bool
}

// state is shared by a T and its views of other devices.
type state struct {
	mu        sync.Mutex
	owned     []io.Closer
	guards    []func()
	failures  []string
	warnings  []string
	notes     []string
	defect    *defect.Defect
	compared  bool
	submitted bool
}

// stop unwinds a check.
type stop struct {
	skip string
	err  error
}

// Execute runs c, in a worker.
func Execute(c Check, device stack.Ref, settings Settings) Outcome {
	modules, err := ModulesOn(device)
	if err != nil {
		return (&T{state: &state{}}).judge(stop{err: err})
	}
	if lack := Lacks(modules.Device(), c.Needs); lack != "" {
		return Outcome{Status: Skip, Detail: lack}
	}
	// The name is part of the seed, so that a check draws the same data alone as in a whole run.
	name := fnv.New64()
	name.Write([]byte(c.Name))
	t := &T{
		Settings: settings,
		Rand:     rand.New(rand.NewPCG(uint64(settings.Seed), name.Sum64())),
		module:   c.Module,
		state:    &state{},
	}
	t.bind(modules)
	if settings.Target.Sim() {
		sim.Reseed(settings.Seed)
	}

	stopped := catch(func() {
		c.Run(t)
		for _, verify := range t.guards {
			verify()
		}
	})
	_, refused := errors.AsType[*ze.BuildError](stopped.err)
	tainted := stopped.err != nil && t.submitted && !refused
	if !tainted {
		for _, closer := range slices.Backward(t.owned) {
			stopped.err = errors.Join(stopped.err, closer.Close())
		}
	}
	outcome := t.judge(stopped)
	outcome.Tainted = tainted
	outcome.Sidesteps = c.Sidesteps != nil && t.has(c.Sidesteps)
	return outcome
}

func catch(f func()) (s stop) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			s = cause
		default:
			panic(cause)
		}
	}()
	f()
	return s
}

func (t *T) judge(stopped stop) Outcome {
	if stopped.err != nil {
		t.Failf("%s", Explain(stopped.err))
	}
	ended := func(status Status, lines ...string) Outcome {
		return Outcome{Status: status, Detail: strings.Join(lines, "\n")}
	}
	switch {
	case errors.Is(stopped.err, ze.ErrDeviceLost):
		return Outcome{Status: Error, Detail: Explain(stopped.err), Lost: true}
	case len(t.failures) > 0:
		return ended(Fail, t.failures...)
	case t.defect != nil:
		return Outcome{Status: Warn, Detail: strings.Join(t.warnings, "\n"), Defect: t.defect.ID}
	case len(t.warnings) > 0:
		return ended(Warn, t.warnings...)
	case stopped.skip != "":
		return ended(Skip, stopped.skip)
	case !t.compared:
		return ended(Error, "a bug in zetest, not in the driver: the check compared nothing")
	case t.Target.Dry() && t.submitted:
		return ended(Built, t.notes...)
	}
	return ended(Pass, t.notes...)
}

// Explain is the error's text and, after a refused build, the start of the compiler's log.
func Explain(err error) string {
	const most = 12
	if build, ok := errors.AsType[*ze.BuildError](err); ok && strings.Contains(build.Log, "\n") {
		lines := strings.Split(build.Log, "\n")
		return err.Error() + "\n" + strings.Join(lines[:min(len(lines), most)], "\n")
	}
	return err.Error()
}
