package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/inspect"
	"zetest/cmd/zetest/internal/report"
)

func inspectCommand() *command {
	targets := &cli.StringFlag{
		Name:  "target",
		Usage: "build for `TARGETS`: gpu, a list such as dry:tgllp,dry:dg2, or dry:all (default: do not build)",
	}
	own := []cli.Flag{
		choiceFlag{StringFlag: targets, choices: targetNames(inspect.TargetNames())},
		&cli.StringFlag{Name: "build-flags", Usage: "give the compiler `FLAGS`, such as -ze-opt-large-register-file"},
		&cli.StringFlag{Name: "max-spill", Usage: "exit 1 if a kernel spills more than `BYTES` per hardware thread"},
		switchFlag("disassemble", "print each module as assembly text"),
		deviceFlag(),
	}
	return &command{Command: cli.Command{
		Name:        "inspect",
		Usage:       "show a SPIR-V module's validity and kernels, and with --target their SIMD width and spills",
		ArgsUsage:   "FILE.spv...",
		Description: "A folder stands for the .spv files below it, and - for standard input.",
		Flags:       slices.Concat(own, workerFlags(), outputFlags(report.KindInspect)),
		Action:      runInspect,
	}}
}

func readInspectOptions(c *cli.Context) (inspect.Options, error) {
	stack, err := stackOptions(c, string(report.TargetGPU))
	options := inspect.Options{Stack: stack, BuildFlags: c.String("build-flags"), Disassemble: c.Bool("disassemble")}
	if err != nil {
		return options, err
	}
	if !c.IsSet("target") {
		return options, refuseBuildFlags(c)
	}
	if c.IsSet("max-spill") {
		limit, err := parseSize(c.String("max-spill"))
		if err != nil {
			return options, fmt.Errorf("--max-spill %w", err)
		}
		options.MaxSpill = &limit
	}
	options.Targets, err = inspect.ParseTargets(c.String("target"))
	return options, err
}

// refuseBuildFlags keeps a gate from passing because nothing was built.
func refuseBuildFlags(c *cli.Context) error {
	for _, flag := range []string{"build-flags", "max-spill", "driver", "device"} {
		if c.IsSet(flag) {
			return fmt.Errorf("--%s is about builds, so it needs --target, such as --target dry:all", flag)
		}
	}
	return nil
}

func runInspect(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.New("inspect needs a .spv file, a folder, or - for standard input")
	}
	out, err := openResults(c, inspect.Files(c.Args().Slice())...)
	if err != nil {
		return err
	}
	options, err := readInspectOptions(c)
	if err != nil {
		return err
	}
	inspection, err := inspect.Run(c.Context, c.Args().Slice(), options)
	if err != nil {
		return advised(c, options.Stack, err)
	}
	return out.conclude(inspection)
}
