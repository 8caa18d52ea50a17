package output

import (
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Colourful reports whether f is a terminal, and NO_COLOR is not set.
func Colourful(f *os.File) bool { return isTerminal(f) && os.Getenv("NO_COLOR") == "" }

// Watched reports whether standard error is a terminal, on which a [Progress] shows.
func Watched() bool { return isTerminal(os.Stderr) }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// Progress is a bar on standard error, shown only on a terminal.
type Progress struct{ bar *progressbar.ProgressBar }

// NewProgress makes a bar that is not yet shown.
func NewProgress() *Progress {
	return &Progress{progressbar.NewOptions(1,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(Watched()),
		progressbar.OptionSetWidth(16),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionShowCount(),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)}
}

// Show says how many of the steps are behind, and what is happening now.
func (p *Progress) Show(done, steps int, doing string) {
	if p.bar.GetMax() != steps {
		p.bar.ChangeMax(steps)
	}
	// A bar that cannot be drawn is no reason to stop a run.
	_ = p.bar.Set(done)
	p.bar.Describe(Line(doing))
}

// Clear takes the bar off the screen until the next Show.
func (p *Progress) Clear() { _ = p.bar.Clear() }
