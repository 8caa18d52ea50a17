// Zetest tells whether an Intel GPU compute stack works, why not, and how fast it is.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/rs/zerolog/log"
	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

func main() { os.Exit(run(os.Args)) }

func newApp() *cli.App {
	app := &cli.App{
		Name:    "zetest",
		Usage:   "tell whether an Intel GPU compute stack works, why not, and how fast it is",
		Version: version,
		Commands: []*cli.Command{
			allCommand(),
			runCommand(),
			listCommand(),
			devicesCommand(),
			doctorCommand(),
			inspectCommand(),
			benchCommand(),
			compareCommand(),
			execCommand(),
			generateCommand(),
			{Name: worker.Command, Hidden: true, Action: func(*cli.Context) error { return stack.Serve() }},
		},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return fmt.Errorf("unknown command %q; zetest --help lists them", c.Args().First())
			}
			return errors.Join(cli.ShowAppHelp(c), exit(exitUsage))
		},
		OnUsageError:   usageError,
		ExitErrHandler: func(*cli.Context, error) {}, // run chooses the exit code
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true // "help" may be a file's name
	}
	return app
}

// usageError keeps the whole help text, which urfave/cli would print, off standard output.
func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

// exit ends a command with a code, when its results have said all there is to say.
// Any other error is bad usage or input, except for no device and an interrupt.
type exit report.Verdict

const exitUsage = 2

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func run(args []string) int {
	zerolog.SetGlobalLevel(zerolog.InfoLevel)
	log.Logger = zerolog.New(zerolog.ConsoleWriter{
		Out: os.Stderr, NoColor: !output.Colourful(os.Stderr), PartsOrder: []string{zerolog.MessageFieldName},
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	app := newApp()
	args, err := flagsFirst(app, args)
	if err == nil {
		err = app.RunContext(ctx, args)
	}
	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	if errors.Is(err, context.Canceled) {
		return int(report.Interrupted)
	}
	fmt.Fprint(os.Stderr, "zetest: ", output.Block("", err.Error()))
	if _, ok := errors.AsType[*stack.Unusable](err); ok {
		return int(report.NothingRan)
	}
	return exitUsage
}
