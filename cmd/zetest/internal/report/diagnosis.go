package report

// Diagnosis is the document of "doctor". It names no user, and no host unless --label does.
type Diagnosis struct {
	Preamble
	Build
	Target    Target `json:"target"`
	Simulated bool   `json:"simulated,omitempty"`
	Live      bool   `json:"live"` // false if only files were read
	Host      Host   `json:"host,omitzero"`
	Libraries
	Verdict  string    `json:"verdict"`
	Findings []Finding `json:"findings"`
	Stack    []Layer   `json:"stack"`
	// Interrupted says that the live run was cut short, so that only the files were judged.
	Interrupted bool `json:"interrupted,omitempty"`
}

// Layer is one line of the inventory.
type Layer struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

// Finding is one thing that doctor has to say.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Evidence []string `json:"evidence"`
	// Fix is for pasting into a shell: what is not a command is a comment.
	Fix string `json:"fix"`
}

// Code names a kind of finding for good. docs/troubleshooting.md explains each.
type Code string

// CodeUnknown marks what doctor could not read, and so did not judge.
const CodeUnknown Code = "unknown"

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	SeverityError Severity = "error" // the stack does not work
	SeverityWarn  Severity = "warn"  // it may work, but slowly or not for every program
	SeverityInfo  Severity = "info"
)

// Causes returns the findings that keep the stack from working.
func Causes(findings []Finding) []Finding {
	var causes []Finding
	for _, finding := range findings {
		if finding.Severity == SeverityError {
			causes = append(causes, finding)
		}
	}
	return causes
}
