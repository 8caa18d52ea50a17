package report

import "encoding/json"

// Release 0.1.0 wrote neither "kind" nor "swept". This file works them out.

// kindMarks are the fields that tell the kinds of document apart.
type kindMarks struct {
	Kind Kind

	Results, Checks, Benchmarks, Changes, Verdict, Files, Started json.RawMessage
}

func (m kindMarks) kind() Kind {
	switch {
	case m.Kind != "":
		return m.Kind
	case m.Results != nil:
		return KindChecks
	case m.Checks != nil:
		return KindList
	case m.Benchmarks != nil:
		return KindBenchmarks
	case m.Changes != nil:
		return KindComparison
	case m.Verdict != nil:
		return KindDoctor
	case m.Files != nil:
		return KindInspect
	case m.Started != nil:
		return KindDevices
	}
	return ""
}

func migrate(document Document, kind Kind) {
	document.preamble().Kind = kind
	benchmarks, ok := document.(*Benchmarks)
	if !ok {
		return
	}
	if benchmarks.Comparison != nil {
		benchmarks.Comparison.Kind = KindComparison
	}
	// A benchmark's swept sizes came first, and its own size last.
	results := benchmarks.Results
	for i := 1; i < len(results); i++ {
		previous := &results[i-1]
		previous.Swept = previous.Name == results[i].Name && previous.Device == results[i].Device
	}
}
