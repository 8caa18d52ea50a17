package render

import (
	"html/template"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// mostBars keeps an image to a height that a browser will draw.
	mostBars = 500

	barRowHeight vg.Length = 20
	barThickness vg.Length = 10
	// peakThickness is the greater, so that a peak still shows behind a bar that passes it.
	peakThickness vg.Length = 16
	barAxisHeight vg.Length = 34
	barTextGap    vg.Length = 7
	arrowLength   vg.Length = 4
	// leastLabelWidth lines up the charts whose labels are short.
	leastLabelWidth = 22 * columnWidth
)

// barRow is one row of a bar chart: a bar, or a heading over those below. Its texts have been through fitText.
type barRow struct {
	label string
	// heading says that the row has only its label.
	heading bool
	value   float64
	// text is the value in words.
	text     string
	colour   color.Color
	interval *extent // nil without one
	peak     float64 // 0 without one
	// arrows are the values at which the interval was cut short.
	arrows []float64
}

// reach is the stretch of the axis that the bar, its whiskers and its peak cover.
func (r barRow) reach() extent {
	reach := extent{}.including(r.value, r.peak)
	if r.interval != nil {
		reach = reach.including(r.interval.low, r.interval.high)
	}
	return reach
}

// cutInterval keeps the whiskers within bounds on both sides of 0, and marks each end that it moves.
func (r *barRow) cutInterval(bounds extent) {
	if r.interval == nil {
		return
	}
	for _, end := range []*float64{&r.interval.low, &r.interval.high} {
		bounded := bounds.nearest(*end)
		if bounded != *end {
			*end = bounded
			r.arrows = append(r.arrows, bounded)
		}
	}
}

// barChart is level bars that start at 0, with the first at the top.
type barChart struct {
	axisLabel string
	rows      []barRow
	// leastReach is what the axis covers however short the bars are. It must have a length if they may all be 0.
	leastReach extent
}

func (c barChart) image() (template.URL, error) {
	height := barAxisHeight + vg.Length(len(c.rows))*barRowHeight
	return chartImage(height, c.paint)
}

func (c barChart) paint(canvas draw.Canvas) {
	labelWidth := leastLabelWidth
	for _, row := range c.rows {
		if !row.heading {
			labelWidth = max(labelWidth, textWidth(row.label))
		}
	}
	besideLabels := draw.Crop(canvas, labelWidth+2*barTextGap, 0, 0, 0)

	p := newPlot(c.axisLabel)
	p.HideY()
	axis := c.axis(besideLabels.Size().X)
	p.X.Min = axis.low
	p.X.Max = axis.high
	area := p.DataCanvas(besideLabels)
	place := func(value float64) vg.Length { return area.X(p.X.Norm(value)) }

	for i, row := range c.rows {
		middle := canvas.Max.Y - (vg.Length(i)+0.5)*barRowHeight
		if i%2 == 1 && !row.heading {
			fillBand(canvas, chartStripe, canvas.Min.X, canvas.Max.X, middle, barRowHeight)
		}
		if row.heading {
			fillBand(canvas, chartGrey, canvas.Min.X, canvas.Max.X, middle, peakThickness)
		} else {
			row.paintBar(canvas, place, middle)
		}
		canvas.FillText(chartTextStyle(), vg.Point{X: canvas.Min.X + barTextGap, Y: middle}, row.label)
	}
	p.Draw(besideLabels)
}

// axis goes far enough past the bars that the longest text fits after the longest of them.
// If it goes below 0 at all, it has that room on both sides.
func (c barChart) axis(width vg.Length) extent {
	reach := c.leastReach
	var room vg.Length
	for _, row := range c.rows {
		covered := row.reach()
		reach = reach.including(covered.low, covered.high)
		room = max(room, textWidth(row.text)+3*barTextGap)
	}
	var leftRoom vg.Length
	if reach.low < 0 {
		leftRoom = room
	}
	perPoint := reach.length() / (width - leftRoom - room).Points()
	return extent{low: reach.low - leftRoom.Points()*perPoint, high: reach.high + room.Points()*perPoint}
}

// paintBar draws all of a row but its label. place gives where a value lies across the canvas.
func (r barRow) paintBar(canvas draw.Canvas, place func(float64) vg.Length, middle vg.Length) {
	zero := place(0)
	if r.peak > 0 {
		fillBand(canvas, chartGrey, zero, place(r.peak), middle, peakThickness)
	}
	fillBand(canvas, r.colour, zero, place(r.value), middle, barThickness)
	baseline := draw.LineStyle{Color: chartInk, Width: 0.5}
	canvas.StrokeLine2(baseline, zero, middle-barRowHeight/2, zero, middle+barRowHeight/2)
	if r.interval != nil {
		from := vg.Point{X: place(r.interval.low), Y: middle}
		to := vg.Point{X: place(r.interval.high), Y: middle}
		drawWhisker(canvas, chartInk, from, to, vg.Point{Y: whiskerCap})
	}
	for _, value := range r.arrows {
		base := place(value)
		tip := base + arrowLength
		if value < 0 {
			tip = base - arrowLength
		}
		head := []vg.Point{{X: base, Y: middle - whiskerCap}, {X: tip, Y: middle}, {X: base, Y: middle + whiskerCap}}
		canvas.FillPolygon(chartInk, head)
	}

	start := place(r.reach().high) + barTextGap
	if r.value < 0 {
		start = place(r.reach().low) - barTextGap - textWidth(r.text)
	}
	canvas.FillText(chartTextStyle(), vg.Point{X: start, Y: middle}, r.text)
}

// fillBand fills a level strip.
func fillBand(canvas draw.Canvas, colour color.Color, from, to, middle, thickness vg.Length) {
	band := vg.Rectangle{
		Min: vg.Point{X: from, Y: middle - thickness/2},
		Max: vg.Point{X: to, Y: middle + thickness/2},
	}
	canvas.SetColor(colour)
	canvas.Fill(band.Path())
}
