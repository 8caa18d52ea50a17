package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
)

// These are the shell's codes for a program that does not start.
const (
	exitCannotRun exit = 126
	exitNotFound  exit = 127
)

func execCommand() *command {
	// It has no --device, as the program picks its own.
	own := []cli.Flag{targetFlag(), seedFlag("on a sim target, draw garbage and thread order from seed `N`")}
	return &command{Command: cli.Command{
		Name:      "exec",
		Usage:     "run any Level Zero program on a target, such as a simulated GPU",
		ArgsUsage: "-- PROGRAM [ARGUMENT...]",
		Description: "PROGRAM needs no change, and its children inherit the target.\n" +
			"Keep the -- before it, or else its flags are taken for zetest's.",
		Flags:  slices.Concat(own, workerFlags()),
		Action: execProgram,
	}}
}

// execProgram becomes the program, whose exit status and signals are then its own.
func execProgram(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.New("exec needs a program, as in: zetest exec --target sim:dg2 -- ./program")
	}
	options, err := stackOptions(c, c.String("target"))
	if err != nil {
		return err
	}
	path, err := exec.LookPath(c.Args().First())
	if err != nil {
		return cannotStart(err)
	}
	if err := requireDevice(c, options); err != nil {
		return err
	}
	setup, err := target.Setup(options.Target, options.Driver, target.ByPath)
	if err != nil {
		return err
	}
	if options.Target.Sim() {
		setup = setup.With("ZETEST_SIM_SEED", fmt.Sprint(wholeOf(c, "seed")))
	}
	err = syscall.Exec(path, c.Args().Slice(), setup.Env)
	return cannotStart(fmt.Errorf("cannot run %s: %w", path, err))
}

// requireDevice tries the target first. A program that finds no GPU may fall back to the CPU, and pass there.
func requireDevice(c *cli.Context, options stack.Options) error {
	s, err := stack.Open(c.Context, options)
	if err != nil {
		return advised(c, options, err)
	}
	s.Close()
	return c.Err()
}

func cannotStart(err error) exit {
	fmt.Fprint(os.Stderr, "zetest: ", output.Block("", err.Error()))
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitNotFound
	}
	return exitCannotRun
}
