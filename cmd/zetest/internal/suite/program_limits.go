package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/program"
	"zetest/cmd/zetest/internal/stack"
	"zetest/ze"
)

// programLimits are what the device and its driver say that they take.
func programLimits(t *check.T, topic program.Topic) program.Limits {
	d := t.Device
	limits := program.Limits{
		Modes:        listModes(d.Driver),
		Kinds:        []program.Kind{program.Host, program.Device, program.Pageable},
		GroupItems:   d.MaxGroupItems,
		GroupSize:    program.Dim{d.MaxGroupSize.X, d.MaxGroupSize.Y, d.MaxGroupSize.Z},
		GroupCount:   program.Dim{d.MaxGroupCount.X, d.MaxGroupCount.Y, d.MaxGroupCount.Z},
		AnyGroupSize: stack.IsIntelGPU(d.Properties),
		OneCall:      d.Driver.Supports(ze.LaunchWithArguments) == nil,
	}
	if d.SharedAccess.ReadWrite {
		limits.Kinds = append(limits.Kinds, program.Shared)
	}
	for _, kind := range check.EngineKinds {
		for _, e := range kind.Of(d) {
			limits.Engines = append(limits.Engines, program.Engine{
				Ordinal:        e.Ordinal,
				Compute:        e.Compute,
				Queues:         e.Queues,
				LongestPattern: e.MaxFillPattern,
			})
		}
	}
	if topic.Launches() {
		for _, kernel := range program.Kernels {
			limits.GroupItems = min(limits.GroupItems, t.LargestGroup(kernel.Name))
		}
	}
	return limits
}

func listModes(driver *ze.Driver) []program.Mode {
	modes := []program.Mode{{}, {Synchronous: true}, {Immediate: true}, {Immediate: true, Synchronous: true}}
	if driver.Supports(ze.InOrderLists) == nil {
		modes = append(modes, program.Mode{InOrder: true})
	}
	if driver.Supports(ze.InOrderImmediateLists) != nil {
		return modes
	}
	modes = append(modes, program.Mode{Immediate: true, InOrder: true})
	if driver.Supports(ze.CopyOffload) == nil {
		modes = append(modes, program.Mode{Immediate: true, InOrder: true, Offload: true})
	}
	return modes
}

// trigger says which commands meet a known defect.
type trigger struct {
	defect *defect.Defect
	op     program.Op
	meets  func(c program.Command) bool
}

var triggers = []trigger{
	{defect.FillHalfWord, program.Fill, func(c program.Command) bool {
		return c.Lane.Engine.Compute && len(c.Data) == halfWord && c.To.Offset%wordBytes != 0
	}},
	{defect.RegionInterior, program.CopyRegion, func(c program.Command) bool {
		return !c.Lane.Engine.Compute && (c.To.Offset != 0 || c.From.Offset != 0)
	}},
	{defect.RegionOneSlice, program.CopyRegion, func(c program.Command) bool {
		return c.Lane.Engine.Compute && (isLaterSlice(c.To, c.Count) || isLaterSlice(c.From, c.Count))
	}},
	{defect.RegionGaps, program.CopyRegion, func(c program.Command) bool {
		boxBytes := c.Count[0] * c.Count[1] * c.Count[2]
		hasGaps := func(r program.Range) bool { return r.Kind == program.Pageable && r.Size > boxBytes }
		return hasGaps(c.Target()) || hasGaps(c.Source())
	}},
	{defect.RegionLaterSlice, program.CopyRegion, func(c program.Command) bool {
		isMissed := func(o program.Operand) bool { return o.Kind == program.Pageable && isLaterSlice(o, c.Count) }
		return isMissed(c.To) || isMissed(c.From)
	}},
	{defect.CopyListReplays, program.CopyRegion, func(c program.Command) bool {
		// Each row may take a command of the engine, and a buffer holds several thousand of those.
		const fewRows = 1024
		isAsynchronous := c.Lane.Immediate && !c.Lane.Synchronous
		return isAsynchronous && !c.Lane.Engine.Compute && c.Count[1]*c.Count[2] > fewRows
	}},
}

// isLaterSlice reports whether a box is one slice, and not the first.
func isLaterSlice(o program.Operand, box program.Dim) bool { return box[2] == 1 && o.Origin[2] != 0 }

// detour keeps programs off the known defects that a device has. Any other device gets those commands too.
type detour struct {
	present []trigger
	// These are [defect.EventReset], [defect.PageableReadEarly] and [defect.ArgumentsOverwritten],
	// which take several commands to meet.
	resetFails, stagesEarly, overwritesArguments bool
	// defaultEngine is the ordinal of the first compute engine.
	defaultEngine int
	// taken has the IDs of the defects that the programs have gone round.
	taken map[string]bool
}

func newDetour(d *ze.Device) *detour {
	absent := func(t trigger) bool { return !t.defect.Affects(d.Properties, d.Driver.Version) }
	return &detour{
		present:             slices.DeleteFunc(slices.Clone(triggers), absent),
		resetFails:          defect.EventReset.Affects(d.Properties, d.Driver.Version),
		stagesEarly:         defect.PageableReadEarly.Affects(d.Properties, d.Driver.Version),
		overwritesArguments: defect.ArgumentsOverwritten.Affects(d.Properties, d.Driver.Version),
		defaultEngine:       slices.IndexFunc(d.Engines, func(e ze.Engine) bool { return e.Compute }),
		taken:               map[string]bool{},
	}
}

func (d *detour) readsEarly(c program.Command) bool {
	early := d.stagesEarly && c.Op == program.Copy && c.Lane.Immediate && c.From.Kind == program.Pageable
	if early {
		d.taken[defect.PageableReadEarly.ID] = true
	}
	return early
}

func (d *detour) spoilsLongList(lane program.Lane) bool {
	isDefault := lane.Engine.Ordinal == d.defaultEngine && lane.Queue == 0
	spoils := d.overwritesArguments && lane.Immediate && lane.Engine.Compute && !isDefault
	if spoils {
		d.taken[defect.ArgumentsOverwritten.ID] = true
	}
	return spoils
}

// needsNewEvents reports whether each round of the program must have new events, and not the old ones reset.
func (d *detour) needsNewEvents(p program.Program) bool {
	signalsInStream := func(c program.Command) bool { return c.Lane.Immediate && c.Lane.InOrder && c.Event != 0 }
	needs := d.resetFails && slices.ContainsFunc(p, signalsInStream)
	if needs {
		d.taken[defect.EventReset.ID] = true
	}
	return needs
}

func (d *detour) avoids(c program.Command) bool {
	i := slices.IndexFunc(d.present, func(t trigger) bool { return t.op == c.Op && t.meets(c) })
	if i >= 0 {
		d.taken[d.present[i].defect.ID] = true
	}
	return i >= 0
}
