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

	"golang.org/x/text/width"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"zetest/cmd/zetest/internal/output"
)

// This file has what all charts share.

// chart is an image inside the page. As an image, an SVG can run no script.
type chart struct {
	Title string
	// Note says how to read the chart, or is "".
	Note  string
	Image template.URL
}

// Lengths are in points.
const (
	chartWidth    vg.Length = 792
	chartMargin   vg.Length = 8
	chartFontSize vg.Length = 9
	// columnWidth is the width of a character. Text is laid out here, so the font has a fixed pitch:
	// only then is it as wide in whatever font the reader has.
	columnWidth           = 0.61 * chartFontSize
	whiskerCap  vg.Length = 2.5 // on each side of the whisker
)

// The most columns that text from a report may take. The longest label and the longest value leave room for a bar.
const (
	mostLabelColumns   = 60
	mostUnitColumns    = 12
	mostHeadingColumns = 100
)

var (
	chartInk    = color.RGBA{R: 0x1b, G: 0x1f, B: 0x23, A: 0xff}
	chartBlue   = color.RGBA{R: 0x5b, G: 0xa3, B: 0xe0, A: 0xff}
	chartRed    = color.RGBA{R: 0xee, G: 0x6f, B: 0x63, A: 0xff}
	chartGrey   = color.RGBA{R: 0xcc, G: 0xd1, B: 0xd6, A: 0xff}
	chartSlate  = color.RGBA{R: 0xa8, G: 0xb0, B: 0xb9, A: 0xff}
	chartStripe = color.RGBA{R: 0xf4, G: 0xf6, B: 0xf8, A: 0xff}
)

// extent is a stretch of an axis. As an interval from a report, it may have its ends either way round.
type extent struct{ low, high float64 }

// including widens the extent to hold the values.
func (e extent) including(values ...float64) extent {
	for _, value := range values {
		e.low = min(e.low, value)
		e.high = max(e.high, value)
	}
	return e
}

// nearest is the point of the extent that is closest to the value.
func (e extent) nearest(value float64) float64 { return max(e.low, min(value, e.high)) }

func (e extent) length() float64 { return e.high - e.low }

func newPlot(xLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text = xLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = chartFont()
		axis.Label.Padding = chartMargin
		axis.Tick.Label.Font = chartFont()
		axis.Tick.Length = chartMargin / 2
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
		axis.Padding = 0
	}
	const clearOfTicks = draw.YTop - 0.25 // in heights of a line
	p.X.Tick.Label.YAlign = clearOfTicks
	return p
}

func chartFont() font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Mono", Size: chartFontSize}
}

// chartTextStyle puts text to the right of a point, and level with it.
func chartTextStyle() text.Style {
	const baseline = -0.3 // of the line's height; draw.YCenter would leave digits too low
	return text.Style{Color: chartInk, Font: chartFont(), YAlign: baseline, Handler: plot.DefaultTextHandler}
}

// roundTicks marks the multiples of 1, 2 or 5 times a power of ten. Unlike plot.DefaultTicks,
// it does the same few steps for a range of any magnitude.
func roundTicks(low, high float64) []plot.Tick {
	const mostSteps = 8
	leastStep := (high - low) / mostSteps
	power := math.Pow(10, math.Floor(math.Log10(leastStep)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= leastStep {
			step = factor * power
		}
	}
	var ticks []plot.Tick
	for i := int(math.Ceil(low / step)); i <= int(math.Floor(high/step)); i++ {
		value := float64(i) * step
		ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprintf("%.7g", value)})
	}
	return ticks
}

// drawWhisker draws a level or upright line with a cap across each end, as one path.
func drawWhisker(canvas draw.Canvas, colour color.Color, from, to, halfCap vg.Point) {
	var path vg.Path
	path.Move(from)
	path.Line(to)
	for _, end := range []vg.Point{from, to} {
		path.Move(end.Sub(halfCap))
		path.Line(end.Add(halfCap))
	}
	canvas.SetLineStyle(draw.LineStyle{Color: colour, Width: 1})
	canvas.Stroke(path)
}

// chartImage is what paint draws inside the margins of an image, as a URL.
func chartImage(height vg.Length, paint func(draw.Canvas)) (template.URL, error) {
	image := vgsvg.New(chartWidth, height+2*chartMargin)
	paint(draw.Crop(draw.New(image), chartMargin, -chartMargin, chartMargin, -chartMargin))
	var svg bytes.Buffer
	if _, err := image.WriteTo(&svg); err != nil {
		return "", err
	}
	const family = `style="font-family:Liberation Mono`
	portable := bytes.ReplaceAll(svg.Bytes(), []byte(family), []byte(family+",monospace"))
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(portable)), nil
}

// fitText makes text from a report safe for an image, which the page's own filter cannot see into.
// Text that is too long loses its middle, since names differ most at their ends.
func fitText(foreign string, mostColumns int) string {
	const ellipsis = "…"
	safe := output.Line(foreign)
	if textColumns(safe) <= mostColumns {
		return safe
	}
	half := (mostColumns - textColumns(ellipsis)) / 2
	runes := []rune(safe)
	head := string(leadingRunes(runes, half))
	slices.Reverse(runes)
	tail := leadingRunes(runes, half)
	slices.Reverse(tail)
	return head + ellipsis + string(tail)
}

// leadingRunes are as many as fit in the columns.
func leadingRunes(runes []rune, columns int) []rune {
	for i, r := range runes {
		columns -= runeColumns(r)
		if columns < 0 {
			return runes[:i]
		}
	}
	return runes
}

func runeColumns(r rune) int {
	kind := width.LookupRune(r).Kind()
	if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func textColumns(line string) int {
	columns := 0
	for _, r := range line {
		columns += runeColumns(r)
	}
	return columns
}

func textWidth(line string) vg.Length { return vg.Length(textColumns(line)) * columnWidth }

// chartNote joins the sentences that are not "".
func chartNote(sentences ...string) string { return strings.Join(nonEmpty(sentences...), " ") }

// leftOutNote owns up to what a chart had no room for. It is "" if that is nothing.
func leftOutNote(count int, noun string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("The chart leaves out %s; the table has all.", output.Count(count, noun))
}
