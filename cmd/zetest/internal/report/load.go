package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// mostBytes is the size limit on a saved report. A library of 11,000 kernels takes 5 MiB for each GPU.
const mostBytes = 256 << 20

// Saved is a document that was read back.
type Saved struct {
	Document Document
	// JSON is its text, in UTF-8. That also holds any fields that a later release added.
	JSON json.RawMessage
}

// Load reads a JSON report of any kind, from any release. Its errors name the file and the cause.
func Load(path string) (Saved, error) {
	file, err := os.Open(path)
	if err != nil {
		return Saved{}, err
	}
	defer file.Close()
	saved, err := Read(file)
	if err != nil {
		return Saved{}, fmt.Errorf("%s: %w", path, err)
	}
	return saved, nil
}

// Read is Load for a stream.
func Read(r io.Reader) (Saved, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, mostBytes+1))
	if err != nil {
		return Saved{}, err
	}
	if len(text) > mostBytes {
		return Saved{}, fmt.Errorf("it is larger than the limit of %d MiB for a report", mostBytes>>20)
	}
	document := decodeAsWritten(text)
	if document == nil {
		document, err = decode(text)
	}
	if err != nil {
		return Saved{}, err
	}
	return Saved{Document: document, JSON: text}, nil
}

// writtenStart is how this release starts a document.
var writtenStart = regexp.MustCompile(`^\{\s*"schema": *\d+,\s*"kind": *"(\w+)"`)

// decodeAsWritten parses once where decode parses three times, which counts in a fleet of thousands.
// It gives nil for all but a sound document that starts with its kind, and leaves it to decode to say why.
func decodeAsWritten(text []byte) Document {
	start := writtenStart.FindSubmatch(text)
	if start == nil {
		return nil
	}
	kind := Kind(start[1])
	document, err := blank(kind)
	if err != nil || json.Unmarshal(text, document) != nil {
		return nil
	}
	if *document.preamble() != NewPreamble(kind) || validate(document) != nil {
		return nil
	}
	return document
}

// checkSchema comes first, since a newer schema may give any field another form.
func checkSchema(text []byte) error {
	var first struct{ Schema int }
	err := json.Unmarshal(text, &first)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case len(text) == 0:
		return errors.New("it is empty")
	case malformed && syntax.Error() == "unexpected end of JSON input":
		return errors.New("it is truncated: the JSON stops short")
	case malformed:
		return fmt.Errorf("it is not JSON at byte %d (%w); save reports with --format json", syntax.Offset, err)
	case err != nil || first.Schema < 1:
		return errors.New(`it is not a zetest report: it has no "schema" number`)
	case first.Schema > Schema:
		return fmt.Errorf("it has schema %d, and this zetest reads up to %d; use a newer zetest", first.Schema, Schema)
	}
	return nil
}

func decode(text []byte) (Document, error) {
	if err := checkSchema(text); err != nil {
		return nil, err
	}
	var marks kindMarks
	if err := json.Unmarshal(text, &marks); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	document, err := blank(marks.kind())
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, document); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if marks.Kind == "" {
		migrate(document, marks.kind())
	}
	if err := validate(document); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return document, nil
}

func blank(kind Kind) (Document, error) {
	switch kind {
	case KindChecks:
		return &Checks{}, nil
	case KindBenchmarks:
		return &Benchmarks{}, nil
	case KindBurn:
		return &Burn{}, nil
	case KindDevices:
		return &Devices{}, nil
	case KindDoctor:
		return &Diagnosis{}, nil
	case KindInspect:
		return &Inspection{}, nil
	case KindComparison:
		return &Comparison{}, nil
	case KindFleet:
		return &Fleet{}, nil
	case KindList:
		return &Listing{}, nil
	case "":
		return nil, errors.New(`it is not a zetest report: it has no "kind", and the fields of none`)
	}
	return nil, fmt.Errorf("it is of kind %q, which this zetest does not know; use a newer zetest", kind)
}
