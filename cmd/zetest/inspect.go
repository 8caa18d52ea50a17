package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/inspect"
	"zetest/cmd/zetest/internal/kernelname"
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
		&cli.GenericFlag{
			Name:        "kernel",
			Usage:       "take only the kernels with `PATTERN` in their names; * is any text, and ^ and $ are the ends",
			Value:       &kernelPatterns{},
			DefaultText: "all",
		},
		everyKernelFlag(),
		switchFlag("disassemble", "print each module as assembly text"),
		deviceFlag(),
	}
	return &command{Command: cli.Command{
		Name:      "inspect",
		Usage:     "show the kernels of SPIR-V modules and SYCL binaries, and with --target their spills",
		ArgsUsage: "FILE...",
		Description: "FILE is a SPIR-V module, or a program or library from DPC++.\n" +
			"A folder stands for the .spv files below it, and - for standard input.",
		Flags:  slices.Concat(own, workerFlags(), outputFlags(report.KindInspect)),
		Action: runInspect,
	}}
}

// kernelPatterns gathers each use of --kernel. A list flag would split a C++ name at its commas.
type kernelPatterns []kernelname.Pattern

func (k *kernelPatterns) Set(text string) error {
	pattern, err := kernelname.ParsePattern(text)
	*k = append(*k, pattern)
	return err
}

func (k *kernelPatterns) String() string { return "" }

func readInspectOptions(c *cli.Context) (inspect.Options, error) {
	stack, err := stackOptions(c, string(report.TargetGPU))
	options := inspect.Options{
		Stack:       stack,
		BuildFlags:  c.String("build-flags"),
		Kernels:     *c.Generic("kernel").(*kernelPatterns),
		Disassemble: c.Bool("disassemble"),
	}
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
		return errors.New("inspect needs a .spv file, a SYCL program or library, a folder, or - for standard input")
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
