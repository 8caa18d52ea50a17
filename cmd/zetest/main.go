// Zetest tells whether an Intel GPU compute stack works, why not, and how fast it is.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/rs/zerolog/log"
	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
)

func main() { os.Exit(run(os.Args)) }

// command is a subcommand, with the words that a shell offers as its arguments. With none, it offers files.
type command struct {
	cli.Command
	arguments func() []string
	// alsoFiles, if set, is a glob for the files that it takes beside those words. Bash needs
	// none, since it offers files wherever no word fits.
	alsoFiles string
}

func commands() []*command {
	return []*command{
		allCommand(),
		runCommand(),
		listCommand(),
		devicesCommand(),
		doctorCommand(),
		inspectCommand(),
		benchCommand(),
		burnCommand(),
		compareCommand(),
		showCommand(),
		fleetCommand(),
		execCommand(),
		generateCommand(),
		workerCommand(),
	}
}

const appDescription = `Start with zetest all. If that finds no GPU, zetest doctor says why.
Flags go after the command, and zetest COMMAND --help lists them, with examples.`

func newApp() *cli.App {
	app := &cli.App{
		Name:           "zetest",
		Usage:          "tell whether an Intel GPU compute stack works, why not, and how fast it is",
		Description:    appDescription,
		Version:        thisBuild().FullVersion(),
		Action:         noCommand,
		OnUsageError:   usageError,
		ExitErrHandler: func(*cli.Context, error) {}, // run chooses the exit code
	}
	for _, command := range commands() {
		command.OnUsageError = usageError
		command.CustomHelpTemplate = helpTemplate(command.Name)
		command.HideHelpCommand = true // "help" may be a file's name
		app.Commands = append(app.Commands, &command.Command)
	}
	return app
}

func noCommand(c *cli.Context) error {
	if c.Args().Present() {
		return fmt.Errorf("unknown command %q; zetest --help lists them", c.Args().First())
	}
	return errors.Join(cli.ShowAppHelp(c), exitUsage)
}

// usageError keeps the whole help text, which urfave/cli would print, off standard output.
func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

// exit ends a command with a code, when its results have said all there is to say.
// Any other error is bad usage or input, except for no device and an interrupt.
type exit int

const (
	exitUsage exit = 2
	// exitReaderLeft is what a shell shows for a program that dies of SIGPIPE.
	exitReaderLeft = 128 + exit(syscall.SIGPIPE)
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// catchSignals gives a context that ends when zetest is asked to stop. Asking again changes
// nothing, as that would lose the report, and every wait after the first request is short.
func catchSignals() (context.Context, context.CancelFunc) {
	stopping := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, the run goes on
		stopping = append(stopping, syscall.SIGHUP)
	}
	// A closed standard stream then fails its write, where it would have ended the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(context.Background(), stopping...)
}

// startLog sends the log to stderr. A line that cannot be written there is dropped.
func startLog(stderr io.Writer) {
	zerolog.SetGlobalLevel(zerolog.InfoLevel)
	zerolog.ErrorHandler = func(error) {}
	log.Logger = zerolog.New(zerolog.ConsoleWriter{
		Out:        stderr,
		NoColor:    !output.Colourful(os.Stderr),
		PartsOrder: []string{zerolog.MessageFieldName},
	})
}

func run(args []string) int {
	ctx, _ := catchSignals() // they stay caught until the process ends
	stderr := output.NewStream(ctx, os.Stderr)
	startLog(stderr)

	app := newApp()
	args, err := flagsFirst(app, args)
	if err == nil {
		err = app.RunContext(ctx, args)
	}
	code, silent := exitCodeOf(err)
	if !silent {
		fmt.Fprint(stderr, "zetest: ", output.Block("", err.Error()))
	}
	return int(code)
}

// exitCodeOf also says whether there is nothing more to tell the user.
func exitCodeOf(err error) (code exit, silent bool) {
	if code, isCode := errors.AsType[exit](err); isCode || err == nil {
		return code, true
	}
	_, noDevice := errors.AsType[*stack.Unusable](err)
	switch {
	case errors.Is(err, output.ErrReaderLeft):
		return exitReaderLeft, true
	case errors.Is(err, context.Canceled):
		return exit(report.Interrupted), false
	case noDevice:
		return exit(report.NothingPassed), false
	}
	return exitUsage, false
}
