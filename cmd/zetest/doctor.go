package main

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/doctor"
	"zetest/cmd/zetest/internal/report"
)

func doctorCommand() *command {
	root := fileFlag("root", "read the machine from the files below `DIR`, and run nothing")
	expectDevices := countFlag("expect-devices", "fail unless the driver lists exactly `N` devices")
	return &command{Command: cli.Command{
		Name:      "doctor",
		Usage:     "say why the stack does not work, for zetest or for a command, and how to fix it",
		ArgsUsage: optionalCommand,
		Description: "With a COMMAND, doctor also runs that, and judges the libraries that it loads.\n" +
			"It exits 3 if it finds an error, whatever the command's own exit status.",
		Flags:  slices.Concat(targetFlags(), []cli.Flag{expectDevices, root}, outputFlags(report.KindDoctor)),
		Action: runDoctor,
	}}
}

func runDoctor(c *cli.Context) error {
	out, err := openResults(c)
	if err != nil {
		return err
	}
	started := time.Now()
	diagnosis, err := examine(c)
	if err != nil {
		return err
	}
	diagnosis.Build = thisBuild()
	diagnosis.Started = started
	diagnosis.Host.Label = c.String("label")
	return out.conclude(diagnosis)
}

func examine(c *cli.Context) (*report.Diagnosis, error) {
	options, err := stackOptions(c, c.String("target"))
	if err != nil {
		return nil, err
	}
	command := c.Args().Slice()
	if len(command) > 0 {
		if c.IsSet("root") {
			return nil, errors.New("--root runs nothing, so it takes no command")
		}
		if _, err := exec.LookPath(command[0]); err != nil { // now, and not after the trial
			return nil, fmt.Errorf("cannot run the command: %w", err)
		}
	}
	if !c.IsSet("root") {
		demands := doctor.Demands{Devices: int(wholeOf(c, "expect-devices")), Command: command}
		return doctor.Examine(c.Context, options, demands)
	}
	if c.IsSet("expect-devices") {
		return nil, errors.New("--root starts no driver, so it has no devices to count for --expect-devices")
	}
	suitsATree := options.Target == report.TargetGPU || options.Target.Dry()
	if c.IsSet("driver") || c.IsSet("device") || !suitsATree {
		return nil, errors.New("--root judges a tree's own Intel stack, " +
			"so it takes no --driver, no --device, and only a gpu or dry target")
	}
	return doctor.ExamineTree(c.String("root"), options.Target)
}
