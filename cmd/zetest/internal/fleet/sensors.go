package fleet

import (
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stats"
)

// This file finds the GPUs with a narrow link, or throttling, that their peers do not have.

// throttleMargin is how much more of the time than its peers a GPU must be throttled. Under full load a healthy
// one meets its power limit now and then, and some do so a little more often than others.
const throttleMargin = 0.25

// sensors is what one GPU's sensors read over a run.
type sensors struct {
	// worst is from the load under which it was throttled most, and link the best that the link reached.
	worst *report.Telemetry
	link  *report.Link
	// throttleShares is summed over the loads that tell.
	throttleShares float64
	loads          int
}

// add takes the readings beside one figure, which may be nil. loaded says that the GPU itself was busy.
func (s *sensors) add(t *report.Telemetry, loaded bool) {
	if t == nil {
		return
	}
	if t.Link != nil && (s.link == nil || t.Link.Current.GBPerSecond() > s.link.Current.GBPerSecond()) {
		s.link = t.Link
	}
	if !loaded {
		return
	}
	if s.worst == nil || throttleShare(t) > throttleShare(s.worst) {
		s.worst = t
	}
	if t.Throttle != nil {
		s.throttleShares += t.Throttle.Share
		s.loads++
	}
}

func throttleShare(t *report.Telemetry) float64 {
	if t.Throttle == nil {
		return 0
	}
	return t.Throttle.Share
}

func (s *sensors) meanThrottleShare() float64 { return s.throttleShares / float64(s.loads) }

// cover reports whether the readings are the better judge of a warning of this name.
func (s *sensors) cover(name string) bool {
	return name == report.BurnThrottling && s.loads > 0 || name == report.BurnLink && s.link != nil
}

// words say why the GPU may be slow.
func (s *sensors) words() []string {
	bestLink := &report.Telemetry{Link: s.link}
	words := []string{s.worst.ThrottleWords(), bestLink.LinkWords(), s.worst.Readings()}
	return slices.DeleteFunc(words, func(text string) bool { return text == "" })
}

// likeGPUs are those whose sensors should read alike.
type likeGPUs struct {
	run
	model model
	// slot is zero for any.
	slot slot
}

func judgeSensors(v *verdicts, reports []*digest) {
	var linked, loaded []*gpu
	for _, d := range reports {
		for _, g := range d.gpus {
			if g.sensors.link != nil {
				linked = append(linked, g)
			}
			if g.sensors.loads > 0 {
				loaded = append(loaded, g)
			}
		}
	}
	judgeLinks(v, linked)
	likeness := func(g *gpu) likeGPUs { return likeGPUs{run: g.source.run, model: g.model} }
	for _, like := range partition.By(loaded, likeness) {
		judgeThrottling(v, like)
	}
}

// judgeLinks holds a GPU to those in the same slot of other nodes if it can, since some slots are narrow by design.
func judgeLinks(v *verdicts, gpus []*gpu) {
	modes := polls[likeGPUs, report.LinkMode]{}
	for _, g := range gpus {
		modes.vote(likeGPUs{run: g.source.run, model: g.model}, g.sensors.link.Current)
		if g.slot != (slot{}) {
			modes.vote(likeGPUs{run: g.source.run, model: g.model, slot: g.slot}, g.sensors.link.Current)
		}
	}
	for _, g := range gpus {
		votes := modes[likeGPUs{run: g.source.run, model: g.model, slot: g.slot}]
		if !votes.decided() {
			votes = modes[likeGPUs{run: g.source.run, model: g.model}]
		}
		link := g.sensors.link
		switch {
		case votes.decided() && link.Current.GBPerSecond() < votes.leader.GBPerSecond():
			if !v.slow[g.place()] {
				v.blameGPU(g, narrowLink(link.Current, votes))
			}
		case !link.Current.Below(link.Card):
		case votes.decided():
			v.notes.add("the PCIe link is below what the card can do, as on most like GPUs", "", g.source.node)
		default:
			v.notJudged.add("the PCIe link is below what the card can do, and too few peers agree on the usual one",
				"", g.source.node)
		}
	}
}

func narrowLink(mode report.LinkMode, votes tally[report.LinkMode]) problem {
	message := fmt.Sprintf("the PCIe link ran at %s, where %d of %d like GPUs have %s",
		mode, votes.counts[votes.leader], votes.total, votes.leader)
	return problem{kind: report.TroubleLink, name: "pcie-link", message: message, weight: -mode.GBPerSecond()}
}

// judgeThrottling takes like GPUs.
func judgeThrottling(v *verdicts, gpus []*gpu) {
	shares := make([]float64, len(gpus))
	for i, g := range gpus {
		shares[i] = g.sensors.meanThrottleShare()
	}
	usual := stats.Median(shares)
	above := 0
	for _, share := range shares {
		if share >= usual+throttleMargin {
			above++
		}
	}
	for i, g := range gpus {
		switch {
		case !g.sensors.worst.Throttled() || v.slow[g.place()]:
		case len(gpus) < leastVoters:
			v.notJudged.add("throttled, with too few peers to tell whether that is usual", "", g.source.node)
		case shares[i] >= usual+throttleMargin && leastVoters*above <= len(gpus):
			message := fmt.Sprintf("%s; the median of %d like GPUs was throttled in %.0f%%",
				strings.Join(g.sensors.words(), "; "), len(gpus), 100*usual)
			p := problem{kind: report.TroubleThrottled, name: "throttling", message: message, weight: shares[i]}
			v.blameGPU(g, p)
		default:
			v.notes.add("throttled, but not much more than many like GPUs", "", g.source.node)
		}
	}
}
