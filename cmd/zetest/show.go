package main

import (
	"bytes"
	"errors"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/render"
	"zetest/cmd/zetest/internal/report"
)

func showCommand() *command {
	return &command{Command: cli.Command{
		Name:      "show",
		Usage:     "write a saved JSON report in any format that its command has",
		ArgsUsage: "REPORT.json",
		Description: "REPORT.json is a report that this release or an earlier one saved with --format json.\n" +
			"A - stands for standard input.",
		Flags:  append([]cli.Flag{everyCheckFlag(), everyKernelFlag()}, formatFlags(render.AllFormats)...),
		Action: show,
	}}
}

// show succeeds whatever the report's verdict, as it judges nothing itself.
func show(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("show needs one report, saved with --format json")
	}
	path := c.Args().First()
	if path == "-" {
		path = "/dev/stdin"
	}
	out, err := openResults(c, path)
	if err != nil {
		return err
	}
	saved, err := load(c, path)
	if err != nil {
		return err
	}
	if out.options.Format != render.JSON {
		return out.deliver(saved.Document)
	}
	var text bytes.Buffer
	if err := render.WriteSavedJSON(&text, saved.JSON); err != nil {
		return err
	}
	return out.destination.Deliver(text.Bytes())
}

// load reads a saved report, which may be behind a FIFO that never answers.
func load(c *cli.Context, path string) (report.Saved, error) {
	return output.Await(c.Context, func() (report.Saved, error) { return report.Load(path) })
}
