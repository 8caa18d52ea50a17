package render

import (
	"encoding/xml"
	"fmt"
	"io"

	"zetest/cmd/zetest/internal/output"
)

// junitSuite is a JUnit test suite. Its add method keeps the totals.
type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Seconds    junitSeconds    `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// junitCase passed if it has none of Failure, Error and Skipped.
type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds junitSeconds  `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Note    string        `xml:"system-out,omitempty"`
}

// junitSeconds is written as a plain decimal, since JUnit readers take no exponent.
type junitSeconds float64

func (s junitSeconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

// junitMessage is why a case did not pass.
type junitMessage struct {
	Summary string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (s *junitSuite) add(test junitCase) {
	s.Cases = append(s.Cases, test)
	s.Tests++
	s.Seconds += test.Seconds
	switch {
	case test.Failure != nil:
		s.Failures++
	case test.Error != nil:
		s.Errors++
	case test.Skipped != nil:
		s.Skipped++
	}
}

func encodeJUnit(w io.Writer, suites []junitSuite) error {
	document := struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Suites: suites}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	// XML lets direction marks and some controls through, which a CI's web page would then obey.
	_, err = io.WriteString(w, xml.Header+output.Block("", string(text)))
	return err
}
