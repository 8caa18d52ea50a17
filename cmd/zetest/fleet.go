package main

import (
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/fleet"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

func fleetCommand() *command {
	own := []cli.Flag{
		countFlag("expect-devices", "expect exactly `N` devices on each node, and not as many as on most like nodes"),
		percentFlag("threshold", "let a GPU be slower than its peers by `PERCENT` before it can be an outlier", 5),
	}
	return &command{Command: cli.Command{
		Name:      "fleet",
		Usage:     "say which nodes and GPUs to look at, from their JSON reports, and exit 1 if there are any",
		ArgsUsage: "FILE_OR_FOLDER...",
		Description: "A FILE is a report that all, run, bench, burn or doctor saved with --format json.\n" +
			"A FOLDER stands for the .json files below it. A report's --label, or else its file, names the node.",
		Flags:  append(own, outputFlags(report.KindFleet)...),
		Action: judgeFleet,
	}}
}

func judgeFleet(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.New("fleet needs reports that were saved with --format json, or folders of them")
	}
	// A network file system may never answer.
	files, err := output.Await(c.Context, func() ([]fleet.File, error) { return findReports(c) })
	if err != nil {
		return err
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	out, err := openResults(c, paths...)
	if err != nil {
		return err
	}
	reports, err := output.Await(c.Context, func() (fleet.Reports, error) { return fleet.Read(c.Context, files) })
	if err != nil {
		return err
	}
	options := fleet.Options{ExpectDevices: int(wholeOf(c, "expect-devices")), Threshold: thresholdOf(c)}
	document := reports.Judge(options)
	document.Build = thisBuild()
	return out.conclude(document)
}

// findReports leaves out the file that the results go to, which may well lie among the reports.
func findReports(c *cli.Context) ([]fleet.File, error) {
	files, err := fleet.Find(c.Args().Slice())
	if err != nil {
		return nil, err
	}
	for _, path := range []string{c.String("output"), "/dev/stdout"} {
		destination, err := os.Stat(path)
		if err == nil {
			files = slices.DeleteFunc(files, func(file fleet.File) bool { return file.IsOutput(destination) })
		}
	}
	return files, nil
}
