package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/bench"
	"zetest/cmd/zetest/internal/burn"
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/inspect"
	"zetest/cmd/zetest/internal/runner"
	"zetest/cmd/zetest/internal/spirvjob"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

func workerCommand() *command {
	return &command{Command: cli.Command{Name: worker.Command, Hidden: true, Action: serveJobs}}
}

// serveJobs is the main function of a worker, and so lists all the code that runs in one.
func serveJobs(*cli.Context) error {
	driver := stack.NewDriver()
	harness := &check.Harness{}
	handlers := slices.Concat(
		runner.Handlers(driver, harness),
		bench.Handlers(driver, harness),
		burn.Handlers(driver, harness),
		inspect.Handlers(driver),
		spirvjob.Handlers(),
	)
	return driver.Serve(handlers...)
}
