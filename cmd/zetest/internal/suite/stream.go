package suite

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// A stream is how SYCL, and so PyTorch, submits work: an in-order immediate list, with no barriers.

// needsStream comes after any newer need, so that a skip names the version that suffices.
var needsStream = check.Feature(ze.InOrderImmediateLists)

func newStream(t *check.T) check.List { return t.Immediate(&ze.QueueOptions{InOrder: true}) }

func streamChecks() []check.Check {
	return slices.Concat(
		streamOrderChecks(),
		streamEventChecks(),
		streamTransferChecks(),
		streamMemoryChecks(),
		streamStartChecks(),
	)
}

func streamOrderChecks() []check.Check {
	return []check.Check{
		{
			Name:    "stream/in-order/immediate",
			Summary: "an in-order immediate list orders fills, kernels and copies with no barriers",
			Needs:   []check.Need{needsStream},
			Module:  core,
			Run:     inOrderImmediate,
		},
		{
			Name:    "stream/in-order/recorded",
			Summary: "a regular in-order list does the same, each time that it runs",
			Needs:   []check.Need{check.Feature(ze.InOrderLists)},
			Module:  core,
			Run:     inOrderRecorded,
		},
		{
			Name:    "stream/wait",
			Summary: "once a wait on an immediate list returns, the host sees the results",
			Needs:   []check.Need{needsStream, check.Feature(ze.ListWait)},
			Module:  core,
			Run:     streamWait,
		},
		{
			Name:    "stream/launch-with-arguments",
			Summary: "launches that bring their own group size and arguments, of every kind",
			Needs:   []check.Need{check.Feature(ze.LaunchWithArguments), needsStream},
			Module:  core,
			Run:     launchWithArguments,
		},
	}
}

// command is a kind of command that an in-order list must order.
type command int

const (
	aFill command = iota
	aKernel
	aCopy
)

// everyPair has each kind of command directly after each, and a copy to show the result of each such pair.
var everyPair = []command{aFill, aFill, aKernel, aKernel, aCopy, aCopy, aFill, aCopy, aKernel, aFill, aCopy}

// recordEveryPair appends those commands, all on one buffer. It returns the comparison to make once they have run.
func recordEveryPair(t *check.T, l check.List) (verify func()) {
	data := check.Output[uint32](t, syncItems)
	// These are made first, so that no wait of the harness comes between the appends.
	snapshots := map[int]*check.Buffer[uint32]{}
	for i, kind := range everyPair {
		if kind == aCopy {
			snapshots[i] = check.Blank[uint32](t, check.Host, syncItems)
		}
	}

	held := make([]uint32, len(everyPair)) // by every word of data, after each command
	var word uint32
	firstPattern := byte(t.Rand.Uint32())
	for i, kind := range everyPair {
		switch kind {
		case aFill:
			pattern := firstPattern + byte(i)
			l.Fill(data, []byte{pattern})
			word = uint32(pattern) * inEveryByte
		case aKernel:
			advance(l, data, uint32(i))
			word = advanced([]uint32{word}, uint32(i))[0]
		case aCopy:
			l.Copy(snapshots[i], data)
		}
		held[i] = word
	}
	return func() {
		for i := range everyPair {
			if snapshot := snapshots[i]; snapshot != nil {
				check.Equal(t, snapshot.Named(fmt.Sprintf("command %d", i)), func(int) uint32 { return held[i] })
				snapshot.Wipe()
			}
		}
	}
}

func inOrderImmediate(t *check.T) {
	l := newStream(t)
	verify := recordEveryPair(t, l)
	l.Wait()
	verify()
}

func inOrderRecorded(t *check.T) {
	const runs = 2
	q := t.Queue(nil)
	l := q.InOrderList()
	verify := recordEveryPair(t, l)
	for range runs {
		q.Run(l)
		verify()
	}
}

func streamWait(t *check.T) {
	const rounds = 3
	buffer := newTracked(t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	l := newStream(t)
	l.Wait() // with nothing to wait for
	for round := range uint32(rounds) {
		buffer.advance(l, round)
		l.Copy(back, buffer.data)
		l.Wait()
		check.Equal(t, back.Named(fmt.Sprintf("round %d", round)), check.At(buffer.want))
	}
}

func launchWithArguments(t *check.T) {
	l := newStream(t)
	launch := func(kernel string, grid check.Grid, args ...ze.Arg) {
		l.LaunchWithArguments(kernel, grid, args...)
		l.Wait()
	}
	for _, e := range []echo{scalarEcho(t), vectorEcho(t), structEcho(t)} {
		e.expect(t, launch)
	}
	// The second launch must not keep the first one's group size or local memory.
	for _, size := range []int{32, 96} {
		reverseGroups(t, launch, "reverse_local_argument", size, ze.Local[uint32](size))
	}
}
