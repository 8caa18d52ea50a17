package report

import (
	"fmt"
	"slices"
)

// CaseGroup is the group of the checks that come from case files.
const CaseGroup = "case"

// Checks is the document of "all" and "run".
type Checks struct {
	Header
	Level Level  `json:"level"`
	Seed  uint32 `json:"seed"`
	// Strict says that a known defect counted as a failure.
	Strict  bool     `json:"strict,omitempty"`
	Results []Result `json:"results"`
}

// Result is one check on one device.
type Result struct {
	Row
	Seconds float64 `json:"seconds"`
	// Runs and Failures count the rounds of a soak.
	Runs     int `json:"runs"`
	Failures int `json:"failures"`
	// Rerun is a command line that repeats a failure.
	Rerun string `json:"rerun,omitempty"`
	// KnownDefect is the ID of the defect of Intel's that explains the result.
	KnownDefect string `json:"known_defect,omitempty"`
}

// Key tells the result from the others.
func (r Result) Key() Key { return Key{Name: r.Name, Device: r.Device} }

// Rows lists the results.
func (c *Checks) Rows() []Row { return rowsOf(c.Results) }

func rowsOf(results []Result) []Row {
	rows := make([]Row, len(results))
	for i, result := range results {
		rows[i] = result.Row
	}
	return rows
}

// Verdict is what the run comes to.
func (c *Checks) Verdict() Verdict { return judge(c.Header, c.Rows()) }

// Level is how much a run covers. Each includes those below it.
type Level int

// The levels. A check that names none is Default.
const (
	Quick Level = iota - 1
	Default
	Full
)

// LevelNames are the values of --level, from the lowest.
var LevelNames = []string{"quick", "default", "full"}

func (l Level) String() string { return LevelNames[l-Quick] }

// MarshalText gives the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText takes a level's name.
func (l *Level) UnmarshalText(name []byte) error {
	i := slices.Index(LevelNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown level %q: use quick, default or full", name)
	}
	*l = Quick + Level(i)
	return nil
}
