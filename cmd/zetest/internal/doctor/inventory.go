package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/doctor/ldso"
	"zetest/cmd/zetest/internal/report"
)

// inventory lists the stack from the bottom up, whether or not anything is wrong with it.
func inventory(f *facts) []report.Layer {
	return slices.Concat(systemLayers(f), libraryLayers(f), liveLayers(f.probe), liveLayers(f.standIn))
}

const notKnown = "unknown"

func systemLayers(f *facts) []report.Layer {
	system := cmp.Or(f.distro.pretty, "unknown distribution") + ", Linux " + cmp.Or(f.kernel, notKnown)
	if f.container {
		system += ", in a container"
	}
	layers := []report.Layer{{Name: "system", Detail: system}}
	switch {
	case !f.hardware:
		return layers
	case f.wsl != nil:
		return append(layers, report.Layer{Name: "gpu", Detail: "through WSL"}, report.Layer{Name: "node", Detail: f.describe(f.wsl.dxg)})
	case len(f.gpus) == 0 && f.busError != nil:
		return append(layers, report.Layer{Name: "gpu", Detail: notKnown})
	case len(f.gpus) == 0:
		return append(layers, report.Layer{Name: "gpu", Detail: "none from Intel"})
	}
	for _, g := range f.gpus {
		layers = append(layers, report.Layer{Name: "gpu", Detail: g.String()}, report.Layer{Name: "kernel driver", Detail: cmp.Or(g.KernelDriver, "none")})
		if g.Family.GuC != "" && f.simulated == nil {
			state := map[presence]string{unread: notKnown, absent: "missing", present: "installed"}[g.firmware]
			layers = append(layers, report.Layer{Name: "firmware", Detail: g.Family.GuC + "*: " + state})
		}
		if g.Family.Discrete {
			size := notKnown
			if g.BAR > 0 {
				size = humanize.IBytes(g.BAR)
			}
			layers = append(layers, report.Layer{Name: "BAR", Detail: size})
		}
		layers = append(layers, report.Layer{Name: "node", Detail: f.describe(g.node)})
	}
	if f.simulated != nil {
		return layers
	}
	log := "unknown (not readable)"
	if f.logRead {
		log = "read"
	}
	return append(layers, report.Layer{Name: "kernel log", Detail: log})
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

func libraryLayers(f *facts) []report.Layer {
	l := f.libraries
	var layers []report.Layer
	add := func(name string, library ldso.Library) {
		detail := cmp.Or(library.Path, library.Name+": missing")
		if library.Path == "" && (!l.readable || !l.whole && library.NeededBy != "") {
			detail = notKnown
		}
		layers = append(layers, report.Layer{Name: name, Detail: detail})
	}
	add("loader", l.loader[0])
	add("driver", l.driver[0])
	if len(l.compiler) > 0 {
		add("compiler", l.compiler[0])
	}
	all := l.all()
	for _, wanted := range []report.Layer{{Name: "gmmlib", Detail: "libigdgmm.so"}, {Name: "C++ library", Detail: "libstdc++.so"}} {
		if i := slices.IndexFunc(all, func(library ldso.Library) bool { return strings.HasPrefix(library.Name, wanted.Detail) }); i >= 0 {
			add(wanted.Name, all[i])
		}
	}
	return layers
}

func liveLayers(p *probe) []report.Layer {
	if p == nil {
		return nil
	}
	if !p.listed() {
		reason, _, _ := strings.Cut(p.failure, "\n")
		return []report.Layer{{Name: "run on " + p.target, Detail: reason}}
	}
	var layers []report.Layer
	for _, t := range p.trials {
		outcome := "module built, kernel submitted, nothing executed"
		switch {
		case t.queryFailure != "":
			outcome = "listed, but not described"
		case t.buildFailure != "":
			outcome = "module not built"
		case t.runFailure != "":
			outcome = "module built, work failed"
		case t.executed:
			outcome = "module built, kernel verified"
		}
		layers = append(layers, report.Layer{Name: "run on " + p.target, Detail: t.device + ": " + outcome})
	}
	return layers
}
