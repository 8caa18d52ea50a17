package render

import (
	"encoding/base64"
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

// chartSVG is a chart's image, decoded.
type chartSVG struct {
	Texts []chartText `xml:"g>text"`
	Paths []struct {
		Data  string `xml:"d,attr"`
		Style string `xml:"style,attr"`
	} `xml:"g>path"`
}

type chartText struct {
	X    float64 `xml:"x,attr"`
	Y    float64 `xml:"y,attr"` // downwards, unlike that of a path
	Text string  `xml:",chardata"`
}

func (c chartText) right() float64 { return c.X + textWidth(c.Text).Points() }

// chartBox is the bounds of a path.
type chartBox struct{ left, right, bottom, top float64 }

const (
	chartBlueFill = "fill:#5BA3E0"
	chartRedFill  = "fill:#EE6F63"
	chartGreyFill = "fill:#CCD1D6"
	chartInkFill  = "fill:#1B1F23"
)

var (
	chartPoint    = regexp.MustCompile(`[ML]([-+.e\d]+),([-+.e\d]+)`)
	chartNoNumber = regexp.MustCompile(`NaN|Inf`)
)

// chartDecode also checks what holds for every chart: it is XML, and its text is printable and within its sides.
func chartDecode(t rapid.TB, drawn chart) chartSVG {
	t.Helper()
	data, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(drawn.Image), "data:image/svg+xml;base64,"))
	if err != nil {
		t.Fatalf("%s: %v", drawn.Title, err)
	}
	var svg chartSVG
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatalf("%s: %v", drawn.Title, err)
	}
	if len(svg.Texts) == 0 || len(svg.Paths) == 0 {
		t.Fatalf("%s is empty", drawn.Title)
	}
	for _, path := range svg.Paths {
		if chartNoNumber.MatchString(path.Data) {
			t.Fatalf("%s has the path %s", drawn.Title, path.Data)
		}
	}
	for _, text := range svg.Texts {
		if strings.ContainsFunc(text.Text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("%s has the unprintable text %q", drawn.Title, text.Text)
		}
		if inside := text.X >= 0 && text.right() <= chartWidth.Points(); !inside {
			t.Fatalf("%s clips %+v", drawn.Title, text)
		}
	}
	return svg
}

func (s chartSVG) text(t *testing.T, want string) chartText {
	t.Helper()
	i := slices.IndexFunc(s.Texts, func(text chartText) bool { return text.Text == want })
	if i < 0 {
		t.Fatalf("no text %q in %v", want, s.Texts)
	}
	return s.Texts[i]
}

func (s chartSVG) filled(fill string) []chartBox {
	var boxes []chartBox
	for _, path := range s.Paths {
		if strings.Contains(path.Style, fill) {
			boxes = append(boxes, chartBounds(path.Data))
		}
	}
	return boxes
}

// whiskers are the paths of three strokes: a line and its caps.
func (s chartSVG) whiskers() []chartBox {
	var boxes []chartBox
	for _, path := range s.Paths {
		if strings.Count(path.Data, "M") == 3 {
			boxes = append(boxes, chartBounds(path.Data))
		}
	}
	return boxes
}

// axes are the bounds of the axis lines and their ticks.
func (s chartSVG) axes() chartBox {
	var data string
	for _, path := range s.Paths {
		if strings.Contains(path.Style, "stroke:#000000") {
			data += path.Data
		}
	}
	return chartBounds(data)
}

func chartBounds(pathData string) chartBox {
	var xs, ys []float64
	for _, point := range chartPoint.FindAllStringSubmatch(pathData, -1) {
		x, _ := strconv.ParseFloat(point[1], 64) // the pattern matches only numbers
		y, _ := strconv.ParseFloat(point[2], 64)
		xs = append(xs, x)
		ys = append(ys, y)
	}
	return chartBox{left: slices.Min(xs), right: slices.Max(xs), bottom: slices.Min(ys), top: slices.Max(ys)}
}

func chartCount(t *testing.T, what string, boxes []chartBox, want int) []chartBox {
	t.Helper()
	if len(boxes) != want {
		t.Fatalf("got %d %s, want %d", len(boxes), what, want)
	}
	return boxes
}

func chartNear(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.1 {
		t.Errorf("%s is at %g, want %g", what, got, want)
	}
}

func chartFigure(name string, unit report.Unit, median float64) report.Benchmark {
	return report.Benchmark{Row: report.Row{Name: name}, Unit: unit, Better: unit.Better(), Median: &median}
}

func chartSwept(name string, bytes int, median float64) report.Benchmark {
	result := chartFigure("transfer/both/"+name, report.GBPerSecond, median)
	result.Swept = true
	result.Parameters.Bytes = bytes
	return result
}

func chartChange(name string, verdict report.Trend, percent float64) report.Change {
	return report.Change{Name: name, DeviceName: "Arc", Verdict: verdict, Better: report.Higher, Percent: &percent}
}

func chartsOf(t rapid.TB, results ...report.Benchmark) []chart {
	t.Helper()
	charts, err := benchmarkCharts(results)
	if err != nil {
		t.Fatalf("benchmarkCharts: %v", err)
	}
	return charts
}

func chartOfChanges(t rapid.TB, changes ...report.Change) chart {
	t.Helper()
	drawn, err := comparisonChart(&report.Comparison{Threshold: 10, Changes: changes})
	if drawn == nil || err != nil {
		t.Fatalf("comparisonChart: %v, %v", drawn, err)
	}
	return *drawn
}

func TestChartBarHasValueIntervalAndPeak(t *testing.T) {
	fp32 := chartFigure("compute/fp32", report.GFLOPS, 100)
	fp32.Interval = &report.Interval{Low: 80, High: 130}
	fp32.Peak = 200
	svg := chartDecode(t, chartsOf(t, fp32, chartFigure("compute/int32", report.GIOPS, 42.5))[0])

	bars := chartCount(t, "bars", svg.filled(chartBlueFill), 2)
	whisker := chartCount(t, "whiskers", svg.whiskers(), 1)[0]
	peak := chartCount(t, "peaks", svg.filled(chartGreyFill), 1)[0]
	value := func(x float64) float64 { return 100 * (x - bars[0].left) / (bars[0].right - bars[0].left) }
	chartNear(t, "the second bar's end", value(bars[1].right), 42.5)
	chartNear(t, "the interval's low end", value(whisker.left), 80)
	chartNear(t, "the interval's high end", value(whisker.right), 130)
	chartNear(t, "the peak", value(peak.right), 200)
	if peak.top <= bars[0].top {
		t.Errorf("the bar %+v could hide the peak %+v", bars[0], peak)
	}
	svg.text(t, "42.5 GIOPS")
	if text := svg.text(t, "100 GFLOPS, peak 200"); text.X <= peak.right || text.right() >= svg.axes().right {
		t.Errorf("%+v is not between the peak %+v and the end of the axis %+v", text, peak, svg.axes())
	}
}

func TestChartValueClearsTheWhisker(t *testing.T) {
	intervals := []report.Interval{{Low: 9, High: 30}, {Low: 20, High: 30}, {Low: 1, High: 2}, {Low: 30, High: 1}}
	for _, interval := range intervals {
		result := chartFigure("memory/read", report.GBPerSecond, 10)
		result.Interval = &interval
		svg := chartDecode(t, chartsOf(t, result)[0])
		end := max(svg.whiskers()[0].right, svg.filled(chartBlueFill)[0].right)
		if text := svg.text(t, "10.0 GB/s"); text.X <= end || text.right() >= svg.axes().right {
			t.Errorf("with %+v, %+v is not between %g and the end of the axis %+v", interval, text, end, svg.axes())
		}
	}
}

func TestChartsKeepUnitsApart(t *testing.T) {
	charts := chartsOf(t,
		chartFigure("latency/event", report.Microseconds, 5),
		chartFigure("latency/launch-rate", report.LaunchesPerSecond, 400000),
		chartFigure("latency/allocate/host", report.Microseconds, 2),
		chartFigure("build/native", report.Milliseconds, 1),
		chartFigure("subgroup/simd8", report.GIOPS, 60),
		report.Benchmark{Row: report.Row{Name: "compute/fp16", Status: report.Skip}},
	)
	got := map[string]int{}
	for _, drawn := range charts {
		got[drawn.Title] = len(chartDecode(t, drawn).filled(chartBlueFill))
	}
	want := map[string]int{
		"Subgroups, in GIOPS":    1,
		"Latency, in us":         2,
		"Latency, in launches/s": 1,
		"Builds, in ms":          1,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("bars in each chart (-want +got):\n%s", diff)
	}
}

func TestChartSweepHasIntervalsAndRoom(t *testing.T) {
	small, large := chartSwept("pinned", 4<<10, 2), chartSwept("pinned", 1<<20, 20)
	small.Interval = &report.Interval{Low: 1, High: 3}
	large.Interval = &report.Interval{Low: 18, High: 40}
	svg := chartDecode(t, chartsOf(t, large, small)[0])

	svg.text(t, "4 KiB")
	svg.text(t, "1 MiB")
	whiskers := chartCount(t, "whiskers", svg.whiskers(), 2)
	first, last, axes := whiskers[0], whiskers[1], svg.axes()
	value := func(y float64) float64 { return 1 + 2*(y-first.bottom)/(first.top-first.bottom) }
	chartNear(t, "the interval's low end", value(last.bottom), 18)
	chartNear(t, "the interval's high end", value(last.top), 40)
	if value(axes.top) < 44 || last.right >= axes.right {
		t.Errorf("the axes %+v leave no room around %+v", axes, last)
	}
	if legend := svg.text(t, "pinned"); legend.X <= axes.right {
		t.Errorf("the legend %+v is over the axes %+v", legend, axes)
	}
}

func TestChartComparisonPutsBetterOnTheRight(t *testing.T) {
	faster := chartChange("compute/fp32", report.Improved, 50)
	slower := chartChange("latency/event", report.Regressed, 100)
	slower.Better = report.Lower
	slower.Old.Interval = &report.Interval{Low: 8, High: 12}
	slower.New.Interval = &report.Interval{Low: 18, High: 22}
	faster.New.Interval = slower.New.Interval // one side is not enough
	drawn := chartOfChanges(t, faster, slower)
	svg := chartDecode(t, drawn)

	gain := chartCount(t, "gains", svg.filled(chartBlueFill), 1)[0]
	loss := chartCount(t, "losses", svg.filled(chartRedFill), 1)[0]
	whisker := chartCount(t, "whiskers", svg.whiskers(), 1)[0]
	value := func(x float64) float64 { return 50 * (x - gain.left) / (gain.right - gain.left) }
	chartNear(t, "the loss", value(loss.left), -100)
	chartNear(t, "the worst case", value(whisker.left), -175)
	chartNear(t, "the best case", value(whisker.right), -50)
	if text := svg.text(t, "+50.0%"); text.X <= gain.right || text.right() >= svg.axes().right {
		t.Errorf("%+v is not between the bar and the end of the axis", text)
	}
	if text := svg.text(t, "+100.0% time"); text.right() >= whisker.left || text.X <= svg.axes().left {
		t.Errorf("%+v is not between the start of the axis and the whisker", text)
	}
	if !strings.Contains(drawn.Note, changeIntervalNote) || strings.Contains(drawn.Note, arrowNote) {
		t.Errorf("the note is %q", drawn.Note)
	}
	if note := chartOfChanges(t, faster).Note; strings.Contains(note, changeIntervalNote) {
		t.Errorf("with no whiskers, the note is %q", note)
	}
}

func TestChartComparisonCutsLongWhiskers(t *testing.T) {
	noisy := chartChange("memory/read", report.Improved, 40)
	noisy.Old.Interval = &report.Interval{Low: 1, High: 10}
	noisy.New.Interval = &report.Interval{Low: 12, High: 20}
	drawn := chartOfChanges(t, noisy)
	svg := chartDecode(t, drawn)

	bar, whisker := svg.filled(chartBlueFill)[0], svg.whiskers()[0]
	chartNear(t, "the cut", whisker.right, bar.right+(bar.right-bar.left))
	arrow := chartCount(t, "arrows", svg.filled(chartInkFill), 1)[0]
	chartNear(t, "the arrow", arrow.left, whisker.right)
	if !strings.Contains(drawn.Note, arrowNote) {
		t.Errorf("the note is %q", drawn.Note)
	}
}

func TestChartComparisonGroupsByDevice(t *testing.T) {
	const longestName = "transfer/host-to-device/pageable/compute-engine"
	first := chartChange(longestName, report.Same, 1)
	first.Parameters.Bytes = 256 << 20
	other := chartChange("b", report.Same, 2)
	other.Device = 1
	svg := chartDecode(t, chartOfChanges(t, first, other, chartChange("c", report.Same, 3)))
	var depths []float64
	for _, label := range []string{"Device 0: Arc", longestName + " 256 MiB", "c", "Device 1: Arc", "b"} {
		depths = append(depths, svg.text(t, label).Y)
	}
	if !slices.IsSorted(depths) {
		t.Errorf("the rows are at %v, want each under the one before", depths)
	}
}

func TestChartComparisonNeedsFigures(t *testing.T) {
	drawn, err := comparisonChart(&report.Comparison{Changes: []report.Change{{Name: "a", Verdict: report.Regressed}}})
	if drawn != nil || err != nil {
		t.Errorf("got %v, %v, want neither a chart nor an error", drawn, err)
	}
}

func TestChartsSpellOutUnprintableText(t *testing.T) {
	const foreign, spelled = "\x1b\u202e\n<b>", `\x1b\u202e\n<b>`
	bar := chartFigure("memory/"+foreign, "\u202e", 1)
	charts := chartsOf(t, bar, chartSwept(foreign, 1, 1), chartSwept(foreign, 2, 1))
	change := chartChange(foreign, report.Same, 1)
	change.DeviceName = foreign
	comparison := chartOfChanges(t, change)
	for _, drawn := range []chart{charts[0], charts[1], comparison} {
		chartDecode(t, drawn).text(t, spelled)
	}
	chartDecode(t, charts[0]).text(t, `1.00 \u202e`)
	chartDecode(t, comparison).text(t, "Device 0: "+spelled)
}

func TestChartTextLosesItsMiddle(t *testing.T) {
	for foreign, want := range map[string]string{
		"123456789":  "123456789",
		"1234567890": "1234…7890",
		"一二三四五":      "一二…四五",
	} {
		if got := fitText(foreign, 9); got != want {
			t.Errorf("fitText(%q, 9) = %q, want %q", foreign, got, want)
		}
	}
}

func TestChartsSayWhatTheyLeaveOut(t *testing.T) {
	const extra = 1000
	var results []report.Benchmark
	var changes []report.Change
	for i := range mostBars + extra {
		name := strconv.Itoa(i)
		results = append(results, chartFigure("memory/"+name, report.GBPerSecond, 1))
		results = append(results, chartSwept(name, 1, 1), chartSwept(name, 2, 1))
		changes = append(changes, chartChange(name, report.Same, 1))
	}
	changes[len(changes)-1].Verdict = report.Regressed
	charts := chartsOf(t, results...)
	comparison := chartOfChanges(t, changes...)

	chartCount(t, "bars", chartDecode(t, charts[0]).filled(chartBlueFill), mostBars)
	chartCount(t, "regressions", chartDecode(t, comparison).filled(chartRedFill), 1)
	for note, want := range map[string]string{
		charts[0].Note:  "leaves out 1,000 figures",
		charts[1].Note:  "leaves out " + output.Count(mostBars+extra-len(sweepStyles), "line"),
		comparison.Note: "leaves out 1,000 figures",
	} {
		if !strings.Contains(note, want) {
			t.Errorf("the note %q lacks %q", note, want)
		}
	}
}

// These generate whatever a saved report may hold.
var (
	chartOddFigure = rapid.OneOf(rapid.SampledFrom([]float64{1e-12, 1, 1e18}), rapid.Float64Range(1e-12, 1e18))
	chartOddSize   = rapid.OneOf(rapid.SampledFrom([]int{-1, 0, 1, math.MaxInt - 1, math.MaxInt}), rapid.Int())
	chartOddText   = rapid.OneOf(
		rapid.SampledFrom([]string{"", strings.Repeat("long", 500), strings.Repeat("長\x00", 100)}),
		rapid.String(),
	)
	chartOddInterval = rapid.Ptr(rapid.Custom(func(t *rapid.T) report.Interval {
		return report.Interval{Low: chartOddFigure.Draw(t, "low"), High: chartOddFigure.Draw(t, "high")}
	}), true)
)

func TestChartsOfOddBenchmarks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := "transfer/both/" + chartOddText.Draw(t, "name")
		unit := report.Unit(chartOddText.Draw(t, "unit"))
		var results []report.Benchmark
		for range rapid.IntRange(1, 5).Draw(t, "count") {
			result := chartFigure(name, unit, chartOddFigure.Draw(t, "median"))
			result.Swept = len(results) > 0
			result.Parameters.Bytes = chartOddSize.Draw(t, "bytes")
			result.Interval = chartOddInterval.Draw(t, "interval")
			result.Peak = rapid.OneOf(rapid.Just(0.0), chartOddFigure).Draw(t, "peak")
			results = append(results, result)
		}
		charts := chartsOf(t, results...)
		if bar := chartDecode(t, charts[0]).filled(chartBlueFill); len(bar) != 1 {
			t.Fatalf("got the bars %v, want one", bar)
		}
		for _, sweep := range charts[1:] {
			chartDecode(t, sweep)
		}
	})
}

func TestChartsOfOddComparisons(t *testing.T) {
	percents := rapid.OneOf(rapid.SampledFrom([]float64{0, math.MaxFloat64, -math.MaxFloat64}), rapid.Float64())
	rapid.Check(t, func(t *rapid.T) {
		var changes []report.Change
		for range rapid.IntRange(1, 5).Draw(t, "count") {
			change := chartChange(chartOddText.Draw(t, "name"), report.Regressed, percents.Draw(t, "percent"))
			change.DeviceName = chartOddText.Draw(t, "device")
			change.Parameters.Bytes = chartOddSize.Draw(t, "bytes")
			change.Better = rapid.SampledFrom([]report.Direction{report.Higher, report.Lower, ""}).Draw(t, "better")
			change.Old.Interval = chartOddInterval.Draw(t, "old")
			change.New.Interval = chartOddInterval.Draw(t, "new")
			changes = append(changes, change)
		}
		if bars := chartDecode(t, chartOfChanges(t, changes...)).filled(chartRedFill); len(bars) != len(changes) {
			t.Fatalf("got %d bars, want %d", len(bars), len(changes))
		}
	})
}
