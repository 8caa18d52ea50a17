package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/rs/zerolog/log"
	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
)

// outputFlags are --format, which always offers text and json, and --output.
func outputFlags(moreFormats ...string) []cli.Flag {
	formats := append([]string{"text", "json"}, moreFormats...)
	return []cli.Flag{
		&cli.StringFlag{
			Name: "format", Value: "text", Usage: "write results as `FORMAT`: " + strings.Join(formats, ", "),
			Action: func(_ *cli.Context, format string) error {
				if !slices.Contains(formats, format) {
					return fmt.Errorf("unknown format %q: use %s", format, strings.Join(formats, ", "))
				}
				return nil
			},
		},
		&cli.StringFlag{Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: "write results to `FILE`, not to standard output"},
	}
}

// withOutput opens --output before the action runs, and puts the file in place after it.
func withOutput(action func(c *cli.Context, out *output.Destination) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.Command.ArgsUsage == "" && c.Args().Present() {
			return fmt.Errorf("%s takes no arguments, and got %q", c.Command.Name, c.Args().First())
		}
		out, err := output.Open(c.String("output"))
		if err != nil {
			return err
		}
		err = action(c, out)
		if closeErr := out.Close(); closeErr != nil {
			return closeErr
		}
		return err
	}
}

// logVerdict tells a person how a command ended, when its results are not there to be read.
func logVerdict(c *cli.Context, summary string) {
	if c.String("format") != "text" || c.IsSet("output") {
		log.Info().Msg(summary)
	}
}

// targetFlag is --target for a command that takes one, and by default tests the real GPUs.
func targetFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "target", Value: string(target.GPU),
		Usage: "use `TARGET`: gpu, cpu, opencl, sim:GPU (" + strings.Join(target.SimGPUs(), ", ") +
			"), or dry:GPU (" + strings.Join(target.DryGPUs(), ", ") + ")",
	}
}

func seedFlag(usage string) cli.Flag {
	return &cli.Uint64Flag{Name: "seed", Value: 1, Base: 10, Usage: usage}
}

func seedOf(c *cli.Context) (uint32, error) {
	if c.Uint64("seed") > math.MaxUint32 {
		return 0, fmt.Errorf("--seed must be at most %d", uint32(math.MaxUint32))
	}
	return uint32(c.Uint64("seed")), nil
}

// workerFlags are the flags of every command that loads a driver, apart from --target.
func workerFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "driver", TakesFile: true, Usage: "load the Level Zero driver `LIB` in place of the target's own"},
		&cli.StringSliceFlag{Name: "device", Usage: "use only `DEVICE`, an index, UUID or PCI address (default: all)"},
		&cli.GenericFlag{Name: "timeout", Value: new(duration(time.Minute)), Usage: "give each step `DURATION`, such as 90s, before it counts as hung"},
		&cli.BoolFlag{
			Name: "verbose", DisableDefaultText: true, Usage: "log what the driver prints",
			Action: func(_ *cli.Context, verbose bool) error {
				if verbose {
					zerolog.SetGlobalLevel(zerolog.DebugLevel)
				}
				return nil
			},
		},
	}
}

// stackOptions reads workerFlags, for the target of the given name.
func stackOptions(c *cli.Context, targetName string) (stack.Options, error) {
	t, err := target.Parse(targetName)
	if err != nil {
		return stack.Options{}, err
	}
	driver := c.String("driver")
	// A bare name that is no file here is for the dynamic linker to find.
	if _, err := os.Stat(driver); err == nil {
		if driver, err = filepath.Abs(driver); err != nil {
			return stack.Options{}, err
		}
	} else if strings.Contains(driver, "/") {
		return stack.Options{}, fmt.Errorf("--driver: %w", err)
	}
	return stack.Options{Target: t, Driver: driver, Devices: c.StringSlice("device"), Timeout: durationOf(c, "timeout")}, nil
}

// duration is a positive time, such as "1m30s", or a bare number of seconds.
type duration time.Duration

func (d *duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed <= 0 {
		return errors.New("want a positive time, such as 500ms, 90s or 2h")
	}
	*d = duration(parsed)
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func durationOf(c *cli.Context, name string) time.Duration {
	return time.Duration(*c.Generic(name).(*duration))
}

// countFlag is a whole number from 1 up.
func countFlag(name, usage string) cli.Flag {
	return &cli.IntFlag{Name: name, Usage: usage, Base: 10, DefaultText: "none", Action: func(_ *cli.Context, n int) error {
		if n < 1 {
			return fmt.Errorf("--%s must be at least 1, not %d", name, n)
		}
		return nil
	}}
}
