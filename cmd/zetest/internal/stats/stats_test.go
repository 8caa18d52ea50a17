package stats

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
)

func summarized(better report.Direction, byWorker ...[]float64) report.Benchmark {
	b := report.Benchmark{Better: better}
	Summarize(&b, byWorker)
	return b
}

func TestSixWorkersGiveAnInterval(t *testing.T) {
	steady := [][]float64{{99, 100, 120}, {101}, {98}, {100}, {102}, {100}}
	b := summarized(report.Lower, steady...)
	if *b.Median != 100 || b.Interval.Low != 98 || b.Interval.High != 102 || b.Noisy || len(b.Samples) != 8 {
		t.Errorf("got %+v, in %+v", b, b.Interval)
	}
	if diff := cmp.Diff([]float64{99, 101, 98, 100, 102, 100}, b.WorkerBests); diff != "" {
		t.Error(diff)
	}
	if fewer := summarized(report.Higher, steady[:5]...); fewer.Interval != nil || fewer.WorkerBests[0] != 120 {
		t.Errorf("with five workers: %+v", fewer)
	}
}

func TestWorkersThatDisagreeAreNoisy(t *testing.T) {
	if b := summarized(report.Higher, []float64{100, 100}, []float64{80}); !b.Noisy {
		t.Errorf("got %+v", b)
	}
}

func TestNoSampleIsNoFigure(t *testing.T) {
	if b := summarized(report.Higher); b.Median != nil || b.Samples == nil {
		t.Errorf("got %+v", b)
	}
}
