package suite

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func streamTransferChecks() []check.Check {
	return []check.Check{
		{
			Name:    "stream/transfers/pageable",
			Summary: "ordinary memory, from bytes to megabytes, goes up and down between a stream's kernels",
			Needs:   []check.Need{needsStream},
			Module:  core,
			Run:     func(t *check.T) { transferBetweenKernels(t, newStream(t), check.Pageable) },
		},
		{
			Name:    "stream/transfers/pinned",
			Summary: "so does the driver's host memory",
			Needs:   []check.Need{needsStream},
			Module:  core,
			Run:     func(t *check.T) { transferBetweenKernels(t, newStream(t), check.Host) },
		},
		{
			Name:    "stream/transfers/copy-offload",
			Summary: "so do both where the driver may move the copies to a copy engine",
			Needs:   []check.Need{check.Feature(ze.CopyOffload), needsStream},
			Module:  core,
			Run:     offloadedTransfers,
		},
	}
}

func offloadedTransfers(t *check.T) {
	l := t.Immediate(&ze.QueueOptions{InOrder: true, CopyOffload: true})
	transferBetweenKernels(t, l, check.Host)
	transferBetweenKernels(t, l, check.Pageable)
}

// transferWords send Intel's driver down each of its paths. It has the CPU copy up to 1 KiB from the device and
// more to it, stages pageable memory in pieces of 2 MiB, and splits a copy over engines from 4 MiB on.
var transferWords = []int{edgeWords, 256 * kibibyte / wordBytes, (4*mebibyte+192*kibibyte)/wordBytes + 1}

// edgeWords is how much of each end of a buffer the kernels change. A copy starts at one end and finishes at the
// other, so those show it to be early or late, and the simulator is spared a kernel over megabytes.
const edgeWords = 128

// transferBetweenKernels puts an upload and a download between kernels that write the same memory.
func transferBetweenKernels(t *check.T, l check.List, kind check.Kind) {
	for _, words := range transferWords {
		want := check.Random[uint32](t, words)
		src := check.Place(t, kind, want)
		data := check.Output[uint32](t, words)
		back := check.Blank[uint32](t, kind, words)
		edges := slices.Compact([]int{0, words - edgeWords})
		advanceEdges := func(addend uint32) {
			for _, from := range edges {
				advance(l, data.Part("", from, from+edgeWords), addend)
			}
		}

		advanceEdges(otherAddend) // the upload overwrites this
		l.Copy(data, src)
		advanceEdges(someAddend)
		l.Copy(back, data)
		advanceEdges(otherAddend) // the download must not see this
		l.Wait()

		for _, from := range edges {
			edge := want[from : from+edgeWords]
			copy(edge, advanced(edge, someAddend))
		}
		check.Holds(t, back.Named(fmt.Sprintf("%d bytes of %s memory", words*wordBytes, kind)), check.From(want))
	}
}
