package render

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"zetest/cmd/zetest/internal/report"
)

// chart is an image inside the page. As an image, an SVG can run no script.
type chart struct {
	Title string
	Image template.URL
}

var (
	blue = color.RGBA{0x1f, 0x6f, 0xb5, 0xff}
	grey = color.RGBA{0xcc, 0xd1, 0xd6, 0xff}
	red  = color.RGBA{0xc6, 0x2f, 0x2f, 0xff}
)

func newPlot(xLabel string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text = xLabel
	for _, f := range []*font.Font{&p.X.Label.TextStyle.Font, &p.Y.Label.TextStyle.Font, &p.X.Tick.Label.Font, &p.Y.Tick.Label.Font, &p.Legend.TextStyle.Font} {
		f.Variant, f.Size = "Mono", 9 // text is laid out here, and only a fixed pitch is as wide in whatever font the reader has
	}
	return p
}

func render(title string, p *plot.Plot, height vg.Length) (chart, error) {
	var svg bytes.Buffer
	image, err := p.WriterTo(720, height, "svg")
	if err == nil {
		_, err = image.WriteTo(&svg)
	}
	portable := bytes.ReplaceAll(svg.Bytes(), []byte("font-family:Liberation Mono"), []byte("font-family:Liberation Mono,monospace"))
	return chart{title, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(portable))}, err
}

// bar is a value, drawn over a paler one if behind is not 0.
type bar struct {
	label         string
	value, behind float64
	colour        color.Color
}

func barChart(title, unit string, bars []bar) (chart, error) {
	p := newPlot(unit)
	p.Add(&plotter.Grid{Vertical: draw.LineStyle{Color: grey, Width: 0.5}})
	labels := make([]string, len(bars))
	for i, b := range bars {
		row := len(bars) - 1 - i
		labels[row] = b.label
		for _, layer := range []bar{{value: b.behind, colour: grey}, b} {
			drawn, err := plotter.NewBarChart(plotter.Values{layer.value}, 11)
			if err != nil {
				return chart{}, err
			}
			drawn.Horizontal, drawn.XMin, drawn.Color, drawn.LineStyle.Width = true, float64(row), layer.colour, 0
			p.Add(drawn)
		}
	}
	p.NominalY(labels...)
	p.Y.Padding = 6
	return render(title, p, vg.Length(50+17*len(bars)))
}

// benchmarkCharts draws one device's results.
func benchmarkCharts(results []report.Benchmark) (all []chart, err error) {
	add := func(c chart, chartErr error) {
		if all = append(all, c); chartErr != nil {
			err = chartErr
		}
	}
	results = slices.DeleteFunc(slices.Clone(results), func(r report.Benchmark) bool { return r.Median == nil })
	for _, kind := range []struct{ group, title, unit string }{
		{"compute/", "Compute", "GFLOPS or GIOPS"}, {"memory/", "Memory bandwidth", "GB/s"}, {"transfer/", "Transfers", "GB/s"},
	} {
		var bars []bar
		title := kind.title
		for _, r := range results {
			if strings.HasPrefix(r.Name, kind.group) && !r.Swept {
				bars = append(bars, bar{strings.TrimPrefix(r.Name, kind.group), *r.Median, r.Peak, blue})
				if r.Peak > 0 {
					title = kind.title + ", against the theoretical peak in grey"
				}
			}
		}
		if len(bars) > 0 {
			add(barChart(title, kind.unit, bars))
		}
	}
	for _, direction := range []string{"host-to-device", "device-to-host", "both"} {
		if p, drawn := sweepPlot(results, "transfer/"+direction+"/"); drawn {
			add(render("Bandwidth against size: "+direction, p, 260))
		}
	}
	return all, err
}

func sweepPlot(results []report.Benchmark, prefix string) (p *plot.Plot, drawn bool) {
	p = newPlot("size of a copy")
	p.Y.Label.Text, p.Y.Min, p.Legend.Top, p.Legend.Left = "GB/s", 0, true, true
	p.Legend.Padding = 4
	p.Add(plotter.NewGrid())
	var names []string
	var ticks plot.ConstantTicks
	series := map[string]plotter.XYs{}
	for _, r := range results {
		if name, ok := strings.CutPrefix(r.Name, prefix); ok && r.Parameters.Bytes > 0 {
			if series[name] == nil {
				names = append(names, name)
			}
			x := math.Log2(float64(r.Parameters.Bytes))
			series[name] = append(series[name], plotter.XY{X: x, Y: *r.Median})
			if len(names) == 1 {
				ticks = append(ticks, plot.Tick{Value: x, Label: roundSize(r.Parameters.Bytes)})
			}
		}
	}
	p.X.Tick.Marker = ticks
	for i, name := range names {
		if line, points, err := plotter.NewLinePoints(series[name]); err == nil && len(series[name]) > 1 {
			line.Color, points.Color, points.Shape = plotutil.DarkColors[i], plotutil.DarkColors[i], plotutil.Shape(i)
			p.Add(line, points)
			p.Legend.Add(name, line, points)
			drawn = true
		}
	}
	return p, drawn
}

// comparisonChart draws each figure's gain, so that right is always better. It is nil with no figures.
func comparisonChart(c *report.Comparison) (*chart, error) {
	var bars []bar
	for _, change := range c.Changes {
		if change.Percent != nil {
			b := bar{label: sizedName(change.Name, change.Parameters), value: *change.Percent, colour: map[report.Trend]color.Color{report.Same: grey, report.Improved: blue, report.Regressed: red}[change.Verdict]}
			if change.Better == report.Lower {
				b.value = -b.value
			}
			bars = append(bars, b)
		}
	}
	if len(bars) == 0 {
		return nil, nil
	}
	drawn, err := barChart(fmt.Sprintf("New against old; grey is within noise or the %g%% threshold", c.Threshold), "% better", bars)
	return &drawn, err
}
