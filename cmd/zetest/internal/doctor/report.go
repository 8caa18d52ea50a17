package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/doctor/ldso"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/target"
)

// Report is what doctor found. It names no user and no host.
type Report struct {
	Schema    int           `json:"schema"`
	Version   string        `json:"zetest"`
	Target    target.Target `json:"target"`
	Simulated bool          `json:"simulated,omitempty"`
	Live      bool          `json:"live"` // false if only files were read
	Verdict   string        `json:"verdict"`
	Findings  []Finding     `json:"findings"`
	Stack     []Layer       `json:"stack"`
}

// Layer is one line of the inventory.
type Layer struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

// Errors returns the root causes.
func (r Report) Errors() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity != Error })
}

func newReport(f *facts, t target.Target) Report {
	all := judge(f)
	r := Report{
		Schema: output.Schema, Target: t, Simulated: t.Sim(), Live: f.live, Verdict: verdict(f, all), Findings: []Finding{},
	}
	for _, found := range all {
		public := Finding{
			Code: found.Code, Severity: found.Severity, Message: f.names.hide(found.Message), Evidence: []string{}, Fix: found.Fix,
		}
		for _, line := range found.Evidence {
			public.Evidence = append(public.Evidence, f.names.hide(line))
		}
		r.Findings = append(r.Findings, public)
	}
	for _, layer := range slices.Concat(systemLayers(f), libraryLayers(f), liveLayers(f.probe), liveLayers(f.standIn)) {
		r.Stack = append(r.Stack, Layer{layer.Name, f.names.hide(layer.Detail)})
	}
	return r
}

func verdict(f *facts, all findings) string {
	switch {
	case all.firstError() != nil:
		return "The stack does not work: " + string(all.firstError().Code) + "."
	case !f.live:
		return "The files show no error. Nothing was run, so whether the stack works is unknown."
	case f.simulated != nil && f.probe.trials[0].executed:
		return "The loader, the driver and the compiler work on a simulated GPU. No real GPU was used."
	case f.hardware && f.simulated == nil:
		return "The stack works."
	case f.probe.trials[0].executed:
		return "This target works. It says nothing about an Intel GPU."
	}
	return "The loader, the driver and the compiler work. No GPU was used."
}

const notKnown = "unknown"

func systemLayers(f *facts) []Layer {
	system := cmp.Or(f.distro.pretty, "unknown distribution") + ", Linux " + cmp.Or(f.kernel, notKnown)
	if f.container {
		system += ", in a container"
	}
	layers := []Layer{{"system", system}}
	switch {
	case !f.hardware:
		return layers
	case f.wsl != nil:
		return append(layers, Layer{"gpu", "through WSL"}, Layer{"node", f.describe(f.wsl.dxg)})
	case len(f.gpus) == 0 && f.busError != nil:
		return append(layers, Layer{"gpu", notKnown})
	case len(f.gpus) == 0:
		return append(layers, Layer{"gpu", "none from Intel"})
	}
	for _, g := range f.gpus {
		layers = append(layers, Layer{"gpu", g.String()}, Layer{"kernel driver", cmp.Or(g.KernelDriver, "none")})
		if g.Family.GuC != "" && f.simulated == nil {
			state := map[presence]string{unread: notKnown, absent: "missing", present: "installed"}[g.firmware]
			layers = append(layers, Layer{"firmware", g.Family.GuC + "*: " + state})
		}
		if g.Family.Discrete {
			size := notKnown
			if g.BAR > 0 {
				size = humanize.IBytes(g.BAR)
			}
			layers = append(layers, Layer{"BAR", size})
		}
		layers = append(layers, Layer{"node", f.describe(g.node)})
	}
	if f.simulated != nil {
		return layers
	}
	log := "unknown (not readable)"
	if f.logRead {
		log = "read"
	}
	return append(layers, Layer{"kernel log", log})
}

func (f *facts) describe(n node) string {
	switch {
	case n.presence == unread:
		return notKnown
	case n.presence == absent:
		return "missing"
	case n.err != nil:
		return fmt.Sprintf("%s (%s): %v", n.path, n.permissions, n.err)
	case !f.live:
		return fmt.Sprintf("%s (%s): not opened", n.path, n.permissions)
	}
	return fmt.Sprintf("%s (%s): opens", n.path, n.permissions)
}

func libraryLayers(f *facts) []Layer {
	l := f.libraries
	var layers []Layer
	add := func(name string, library ldso.Library) {
		detail := cmp.Or(library.Path, library.Name+": missing")
		if library.Path == "" && (!l.readable || !l.whole && library.NeededBy != "") {
			detail = notKnown
		}
		layers = append(layers, Layer{name, detail})
	}
	add("loader", l.loader[0])
	add("driver", l.driver[0])
	if len(l.compiler) > 0 {
		add("compiler", l.compiler[0])
	}
	all := l.all()
	for _, wanted := range []Layer{{"gmmlib", "libigdgmm.so"}, {"C++ library", "libstdc++.so"}} {
		if i := slices.IndexFunc(all, func(library ldso.Library) bool { return strings.HasPrefix(library.Name, wanted.Detail) }); i >= 0 {
			add(wanted.Name, all[i])
		}
	}
	return layers
}

func liveLayers(p *probe) []Layer {
	if p == nil {
		return nil
	}
	if !p.listed() {
		reason, _, _ := strings.Cut(p.failure, "\n")
		return []Layer{{"run on " + p.target, reason}}
	}
	var layers []Layer
	for _, t := range p.trials {
		outcome := "module built, kernel submitted, nothing executed"
		switch {
		case t.buildFailure != "":
			outcome = "module not built"
		case t.runFailure != "":
			outcome = "module built, kernel failed"
		case t.executed:
			outcome = "module built, kernel verified"
		}
		layers = append(layers, Layer{"run on " + p.target, t.device + ": " + outcome})
	}
	return layers
}
