package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/render"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
)

// This file has the flags that several commands share.

func switchFlag(name, usage string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// fileFlag refuses an empty name. That comes from a script's unset variable, and must not pass for no flag.
func fileFlag(name, usage string) cli.Flag {
	refuseEmpty := func(_ *cli.Context, value string) error {
		if strings.TrimSpace(value) == "" {
			return fmt.Errorf("--%s is empty; give it a name, or leave the flag out", name)
		}
		return nil
	}
	return &cli.StringFlag{Name: name, Usage: usage, TakesFile: true, Action: refuseEmpty}
}

func seedFlag(usage string) cli.Flag {
	return &cli.GenericFlag{Name: "seed", Usage: usage, Value: &whole{value: 1, most: math.MaxUint32}}
}

// countFlag is a whole number from 1 up, and 0 if it is not given.
func countFlag(name, usage string) cli.Flag {
	return &cli.GenericFlag{Name: name, Usage: usage, DefaultText: "none", Value: &whole{least: 1, most: math.MaxInt}}
}

func durationFlag(name, usage string, value time.Duration) cli.Flag {
	return &cli.GenericFlag{Name: name, Usage: usage, Value: new(duration(value))}
}

func percentFlag(name, usage string, value float64) cli.Flag {
	return &cli.GenericFlag{Name: name, Usage: usage, Value: new(percent(value))}
}

func levelFlag(usage string) cli.Flag {
	flag := &cli.StringFlag{Name: "level", Value: report.Default.String(), Usage: usage}
	return choiceFlag{StringFlag: flag, choices: report.LevelNames}
}

func levelOf(c *cli.Context) (report.Level, error) {
	var level report.Level
	err := level.UnmarshalText([]byte(c.String("level")))
	return level, err
}

func everyCheckFlag() cli.Flag {
	return switchFlag("every-check", "in text, give every check a line, and fold no failures together")
}

func everyKernelFlag() cli.Flag {
	return switchFlag("every-kernel", "in the text of inspect, give every module and kernel after the summary")
}

// outputFlags are --format and --output, for a command that writes this kind of document.
func outputFlags(kind report.Kind) []cli.Flag { return formatFlags(render.Formats(kind)) }

func formatFlags(formats []render.Format) []cli.Flag {
	names := render.Names(formats)
	refuseOthers := func(_ *cli.Context, format string) error {
		if !slices.Contains(names, format) {
			return fmt.Errorf("unknown format %q: use %s", format, strings.Join(names, ", "))
		}
		return nil
	}
	format := &cli.StringFlag{
		Name:   "format",
		Value:  string(render.Text),
		Usage:  "write results as `FORMAT`: " + strings.Join(names, ", "),
		Action: refuseOthers,
	}
	output := &cli.StringFlag{
		Name:      "output",
		Aliases:   []string{"o"},
		Usage:     "write results to `FILE`, not to standard output",
		TakesFile: true,
	}
	return []cli.Flag{choiceFlag{StringFlag: format, choices: names}, output}
}

// targetFlags are those of a command that reports on the devices of one target.
func targetFlags() []cli.Flag {
	label := &cli.StringFlag{Name: "label", Usage: "call this machine `NAME` in the report, which otherwise names none"}
	return slices.Concat([]cli.Flag{targetFlag(), deviceFlag()}, workerFlags(), []cli.Flag{label})
}

// targetFlag is --target for a command that takes one, and by default tests the real GPUs.
func targetFlag() cli.Flag {
	usage := fmt.Sprintf("use `TARGET`: gpu, cpu, opencl, sim:GPU (%s), or dry:GPU (%s)",
		target.ModelNames(target.Simulated()), target.ModelNames(target.Dry()))
	flag := &cli.StringFlag{Name: "target", Value: string(report.TargetGPU), Usage: usage}
	return choiceFlag{StringFlag: flag, choices: targetNames(target.All())}
}

func targetNames(targets []report.Target) []string {
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = string(t)
	}
	return names
}

func deviceFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "device", Usage: "use only `DEVICE`: an index, UUID or PCI address"}
}

// workerFlags are those of every command that loads a driver.
func workerFlags() []cli.Flag {
	verbose := switchFlag("verbose", "log what the driver prints")
	verbose.Action = func(_ *cli.Context, on bool) error {
		if on {
			zerolog.SetGlobalLevel(zerolog.DebugLevel)
		}
		return nil
	}
	return []cli.Flag{
		fileFlag("driver", "load the Level Zero driver `LIB` in place of the target's own"),
		durationFlag("timeout", "give each step `DURATION`, such as 90s, before it counts as hung",
			stack.DefaultTimeout),
		verbose,
	}
}

// stackOptions reads those flags, for the target of the given name.
func stackOptions(c *cli.Context, targetName string) (stack.Options, error) {
	chosen, err := target.Parse(targetName)
	if err != nil {
		return stack.Options{}, err
	}
	driver, err := locateDriver(c.String("driver"))
	if err != nil {
		return stack.Options{}, fmt.Errorf("--driver: %w", err)
	}
	return stack.Options{
		Target:  chosen,
		Driver:  driver,
		Devices: c.StringSlice("device"),
		Timeout: durationOf(c, "timeout"),
	}, nil
}

// locateDriver makes a path absolute, as workers may run in another folder.
// A bare name that is no file here is for the dynamic linker to find.
func locateDriver(name string) (string, error) {
	_, err := os.Stat(name)
	switch {
	case err == nil:
		return filepath.Abs(name)
	case strings.Contains(name, "/"):
		return "", err
	}
	return name, nil
}
