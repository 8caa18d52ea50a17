package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rs/zerolog/log"
	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/render"
	"zetest/cmd/zetest/internal/report"
)

// results is the one way out for a command's document: in the format of --format, to the place of --output.
type results struct {
	destination *output.Destination
	options     render.Options
	// seen says that whoever ran the command will see the verdict in the document itself.
	seen bool
}

// openResults comes before a command's work, so that none is wasted. inputs are the files that it reads.
func openResults(c *cli.Context, inputs ...string) (*results, error) {
	if c.Command.ArgsUsage == "" && c.Args().Present() {
		return nil, fmt.Errorf("%s takes no arguments, and got %q", c.Command.Name, c.Args().First())
	}
	destination, err := output.Open(c.Context, c.String("output"), append(inputs, c.String("driver")))
	if err != nil {
		return nil, err
	}
	options := render.Options{
		Format:      render.Format(c.String("format")),
		Colour:      destination.Colourful(),
		EveryCheck:  c.Bool("every-check"),
		EveryKernel: c.Bool("every-kernel"),
	}
	seen := options.Format == render.Text && !c.IsSet("output")
	return &results{destination: destination, options: options, seen: seen}, nil
}

func (r *results) render(document report.Document) ([]byte, error) {
	var text bytes.Buffer
	err := render.Write(&text, document, r.options)
	return text.Bytes(), err
}

// checkpoint saves a document that a later one will replace. It does nothing unless the results go to a file.
func (r *results) checkpoint(document report.Document) error {
	if !r.destination.Rewritable() {
		return nil
	}
	text, err := r.render(document)
	if err != nil {
		return err
	}
	return r.destination.Write(text)
}

// deliver writes the final document.
func (r *results) deliver(document report.Document) error {
	text, err := r.render(document)
	if err != nil {
		return err
	}
	if err := r.destination.Deliver(text); err != nil {
		return err
	}
	if r.options.Format == render.NodeList { // it has room for nothing but names
		for _, caveat := range render.NodeListCaveats(document.(*report.Fleet)) {
			log.Info().Msg(output.Line(caveat))
		}
	}
	return nil
}

// conclude delivers the document, and ends the command with the exit code that it calls for.
func (r *results) conclude(document report.Document) error {
	if err := r.deliver(document); err != nil {
		return err
	}
	// The log comes second, since it may block.
	if summary := render.Summary(document); summary != "" && !r.seen {
		log.Info().Msg(strings.TrimSpace(output.Block("", summary)))
	}
	return exitFor(document)
}

func exitFor(document report.Document) exit {
	switch d := document.(type) {
	case report.Run:
		return exit(d.Verdict())
	case *report.Devices:
		return exitForStack(d.Interrupted, d.Error == "")
	case *report.Diagnosis:
		return exitForStack(d.Interrupted, len(report.Causes(d.Findings)) == 0)
	case *report.Inspection:
		return exitForInspection(d)
	case *report.Comparison:
		if d.Regressions > 0 {
			return exit(report.Failed)
		}
	case *report.Fleet:
		if len(d.Findings) > 0 {
			return exit(report.Failed)
		}
	}
	return exit(report.Passed)
}

func exitForStack(interrupted, usable bool) exit {
	switch {
	case interrupted:
		return exit(report.Interrupted)
	case !usable:
		return exit(report.NothingPassed)
	}
	return exit(report.Passed)
}

func exitForInspection(inspection *report.Inspection) exit {
	if inspection.Refused() {
		return exitUsage
	}
	return exit(inspection.Outcome())
}
