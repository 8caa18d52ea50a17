package fleet

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

// This file finds the GPUs that no report mentions: those that have fallen off the bus.

// inventory is the devices that one kind of run found on a node. It may have saved a report for each.
type inventory struct {
	// digest is one of the reports that list a device.
	*digest
	slots  map[slot]bool
	models map[model]bool
	// excused counts the dead devices that the run expected.
	excused int
	// complete says that some report lists every device.
	complete bool
}

// likeNodes are those that should have the same number of GPUs.
type likeNodes struct {
	run
	model model
	// cpus tells a small server from a large one with the same GPUs. It is 0 for any.
	cpus int
}

func inventoriesOf(reports []*digest) []inventory {
	var inventories []inventory
	for _, group := range byNodeRun(reports) {
		found := inventory{slots: map[slot]bool{}, models: map[model]bool{}}
		for _, d := range group {
			found.complete = found.complete || !d.partial
			for _, g := range d.gpus {
				found.digest = d
				if g.excused && !found.slots[g.slot] {
					found.excused++
				}
				found.slots[g.slot] = true
				found.models[g.model] = true
			}
		}
		if len(found.slots) > 0 { // a run that found none has its finding
			inventories = append(inventories, found)
		}
	}
	return inventories
}

// census is how many devices nodes have, and where.
type census struct {
	counts polls[likeNodes, int]
	slots  polls[likeNodes, slot]
}

// takeCensus counts a node with each of its models. So one that has lost its only card, and is left with an
// integrated GPU, is still compared with those that have both.
func takeCensus(inventories []inventory) census {
	c := census{counts: polls[likeNodes, int]{}, slots: polls[likeNodes, slot]{}}
	for _, found := range inventories {
		if !found.complete {
			continue
		}
		for m := range found.models {
			for _, cpus := range slices.Compact([]int{0, found.cpus}) {
				peers := likeNodes{run: found.run, model: m, cpus: cpus}
				c.counts.vote(peers, len(found.slots))
				for s := range found.slots {
					c.slots.vote(peers, s)
				}
			}
		}
	}
	return c
}

// peersOf takes the nodes with as many CPUs, if they can decide.
func (c census) peersOf(found inventory) likeNodes {
	peers := likeNodes{run: found.run, model: found.mainModel(), cpus: found.cpus}
	if !c.counts[peers].decided() {
		peers.cpus = 0
	}
	return peers
}

// vacant lists the slots that most like nodes have filled, and this one has not.
func (c census) vacant(found inventory) []slot {
	peers := c.peersOf(found)
	var slots []slot
	for s, nodes := range c.slots[peers].counts {
		if !found.slots[s] && s.address != "" && 2*nodes > c.counts[peers].total {
			slots = append(slots, s)
		}
	}
	return slots
}

func judgeCounts(v *verdicts, reports []*digest, expected int) {
	inventories := inventoriesOf(reports)
	all := takeCensus(inventories)
	judged := map[string]bool{}
	for _, found := range inventories {
		votes := all.counts[all.peersOf(found)]
		count := len(found.slots)
		wanted := cmp.Or(expected, votes.leader) // 0 if no like node lists all its devices
		switch {
		case !found.complete && (wanted == 0 || count < wanted):
			v.notJudged.add("--device left some GPUs out of the run, so a missing one would not show", "", found.node)
		case expected > 0 && count != expected && count-found.excused != expected:
			blameCount(v, found, all.vacant(found), expected, fmt.Sprintf("%d were expected", expected))
		case expected > 0:
		case !votes.decided():
			continue
		case count < votes.leader:
			usual := fmt.Sprintf("%d of %d like nodes have %d", votes.counts[votes.leader], votes.total, votes.leader)
			blameCount(v, found, all.vacant(found), votes.leader, usual)
		case count > votes.leader:
			const message = "more GPUs than most like nodes have; if those have lost some, give --expect-devices"
			v.notJudged.add(message, "", found.node)
		}
		judged[found.node] = true
	}
	for _, found := range inventories {
		if !judged[found.node] {
			const message = "too few like nodes agree on a number of GPUs to tell a missing one; give --expect-devices"
			v.notJudged.add(message, "", found.node)
		}
	}
}

// blameCount names the missing GPUs if the vacant slots account for just those.
func blameCount(v *verdicts, found inventory, vacant []slot, wanted int, because string) {
	lacking := wanted - len(found.slots)
	p := problem{kind: report.TroubleMissing, name: report.DeviceCount, weight: math.Abs(float64(lacking))}
	p.message = fmt.Sprintf("the node has %s, where %s", output.Count(len(found.slots), "GPU"), because)
	if lacking < 0 {
		p.kind = report.TroubleExtra
	}
	if len(vacant) != lacking {
		v.blameNode(found.digest, p)
		return
	}
	// The run's own --expect-devices may have said the same, without the address.
	delete(v.findings, subject{place: place{node: found.node}, kind: p.kind, name: p.name})
	for _, s := range vacant {
		v.blame(found.digest, s, p)
	}
}
