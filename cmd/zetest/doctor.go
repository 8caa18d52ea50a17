package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/doctor"
	"zetest/cmd/zetest/internal/report"
)

func doctorCommand() *command {
	root := fileFlag("root", "read the machine from the files below `DIR`, and run nothing")
	return &command{Command: cli.Command{
		Name:   "doctor",
		Usage:  "say why the stack does not work, and how to fix it",
		Flags:  slices.Concat(targetFlags(), []cli.Flag{root}, outputFlags(report.KindDoctor)),
		Action: runDoctor,
	}}
}

func runDoctor(c *cli.Context) error {
	out, err := openResults(c)
	if err != nil {
		return err
	}
	diagnosis, err := examine(c)
	if err != nil {
		return err
	}
	diagnosis.Build = thisBuild()
	diagnosis.Host.Label = c.String("label")
	return out.conclude(diagnosis)
}

func examine(c *cli.Context) (*report.Diagnosis, error) {
	options, err := stackOptions(c, c.String("target"))
	if err != nil {
		return nil, err
	}
	if !c.IsSet("root") {
		return doctor.Examine(c.Context, options)
	}
	suitsATree := options.Target == report.TargetGPU || options.Target.Dry()
	if c.IsSet("driver") || c.IsSet("device") || !suitsATree {
		return nil, errors.New("--root judges a tree's own Intel stack, " +
			"so it takes no --driver, no --device, and only a gpu or dry target")
	}
	return doctor.ExamineTree(c.String("root"), options.Target)
}
