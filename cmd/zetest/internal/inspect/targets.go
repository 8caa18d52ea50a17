package inspect

import (
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/target"
)

// allDry stands for every dry target that the installed driver knows.
const allDry report.Target = "dry:all"

// TargetNames are what may stand in the list that [ParseTargets] reads.
func TargetNames() []report.Target {
	return append([]report.Target{report.TargetGPU, allDry}, target.Dry()...)
}

// A Choice is a target to build on.
type Choice struct {
	Target report.Target
	// optional ones come from dry:all, which asks only for what the driver knows.
	optional bool
}

// ParseTargets reads a list such as "gpu,dry:dg2" or "dry:all".
func ParseTargets(list string) ([]Choice, error) {
	var choices []Choice
	for name := range strings.SplitSeq(list, ",") {
		named := report.Target(strings.ToLower(strings.TrimSpace(name)))
		switch {
		case named == allDry:
			for _, dry := range target.Dry() {
				choices = addChoice(choices, Choice{Target: dry, optional: true})
			}
		case slices.Contains(TargetNames(), named):
			choices = addChoice(choices, Choice{Target: named})
		default:
			return nil, fmt.Errorf("inspect shows what Intel's compiler makes of a module, so its targets are "+
				"gpu, %s, and dry: with one of %s; not %q", allDry, target.ModelNames(target.Dry()), name)
		}
	}
	return choices, nil
}

// addChoice keeps each target once. One that is named by itself stays required.
func addChoice(choices []Choice, choice Choice) []Choice {
	i := slices.IndexFunc(choices, func(c Choice) bool { return c.Target == choice.Target })
	if i < 0 {
		return append(choices, choice)
	}
	choices[i].optional = choices[i].optional && choice.optional
	return choices
}
