package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"zetest/cmd/zetest/internal/check"
)

//go:embed page.html
var pageSource string

// page is one file that needs no other, and no network.
type page struct {
	Title, Summary  string
	Failed          bool
	Report          *Benchmarks
	Sections        []section
	Gates           []gateRow
	Comparison      *Comparison
	ComparisonChart *chart
}

type section struct {
	Title   string
	Charts  []chart
	Results []Benchmark
}

type gateRow struct {
	Status     check.Status
	Name, Text string
}

// WriteHTML writes the report with charts.
func (b *Benchmarks) WriteHTML(w io.Writer) (err error) {
	p := page{
		Title: "zetest bench on target " + b.Target.Label(), Summary: b.Summary(b.Statuses()), Failed: b.Judge(b.Statuses()) != Passed,
		Report: b, Comparison: b.Comparison,
	}
	for _, d := range b.Devices {
		s := section{Title: b.DeviceTitle(d.Index), Results: slices.DeleteFunc(slices.Clone(b.Results), func(r Benchmark) bool { return r.Device != d.Index })}
		if s.Charts, err = charts(s.Results); err != nil {
			return err
		}
		p.Sections = append(p.Sections, s)
	}
	for _, g := range b.Gates {
		p.Gates = append(p.Gates, gateRow{g.Status(), g.Name, b.describe(g)})
	}
	return p.write(w)
}

// WriteHTML writes the comparison with a chart.
func (c *Comparison) WriteHTML(w io.Writer) error {
	return page{Title: "zetest compare on target " + c.Target.Label(), Summary: c.Summary(), Failed: c.Regressions > 0, Comparison: c}.write(w)
}

func (p page) write(w io.Writer) (err error) {
	if p.Comparison != nil {
		if p.ComparisonChart, err = p.Comparison.chart(); err != nil {
			return err
		}
	}
	return template.Must(template.New("page").Parse(pageSource)).Execute(w, p)
}
