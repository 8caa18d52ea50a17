package report

// Comparison is the document of "compare": what changed between two reports.
type Comparison struct {
	Preamble
	Target      Target  `json:"target"`
	Simulated   bool    `json:"simulated,omitempty"`
	Threshold   float64 `json:"threshold_percent"`
	Regressions int     `json:"regressions"`
	// Stack is what differs in the software and the devices, in words.
	Stack   []string `json:"stack_changes"`
	Changes []Change `json:"changes"`
}

// Change is one check, benchmark or kernel in both reports, or in only one.
type Change struct {
	Name string `json:"name"`
	// Module is where a kernel is, as [File.Name] gives it, and "" for any other result.
	Module     string     `json:"module,omitempty"`
	Parameters Parameters `json:"parameters"`
	Device     int        `json:"device"` // in the old report, unless only the new one has the result
	DeviceName string     `json:"device_name"`
	// DeviceMissing says that the change only follows from a missing device, which [Comparison.Stack] names.
	DeviceMissing bool      `json:"device_missing,omitempty"`
	Verdict       Trend     `json:"verdict"`
	Old           Side      `json:"old"`
	New           Side      `json:"new"`
	Unit          Unit      `json:"unit,omitempty"`
	Better        Direction `json:"better,omitempty"`
	// Percent is the change of a figure, and P how likely that is to be chance. They are nil together.
	Percent *float64 `json:"percent,omitempty"`
	P       *float64 `json:"p,omitempty"`
	// BestPercent is the change among the best third of the workers. It decides for a figure that was measured again.
	BestPercent *float64 `json:"best_percent,omitempty"`
}

// Side is a result in one report. An absent one has no status.
type Side struct {
	Status   Status    `json:"status,omitempty"`
	Median   *float64  `json:"median,omitempty"`
	Interval *Interval `json:"interval,omitempty"`
	// Spill is that of a kernel which built, for one hardware thread.
	Spill  *int   `json:"spill_bytes,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Trend is the verdict on a change.
type Trend string

// The trends.
const (
	Same      Trend = "same"
	Improved  Trend = "improved"
	Regressed Trend = "regressed"
	// Changed is a difference that is neither: a new check that passes, say, or a benchmark that was left out.
	Changed Trend = "changed"
)
