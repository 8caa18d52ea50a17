package runner

import (
	"slices"

	"zetest/cmd/zetest/internal/casecheck"
	"zetest/cmd/zetest/internal/casefile"
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/suite"
	"zetest/cmd/zetest/internal/worker"
	"zetest/kernels"
)

// The functions of this file run in the worker.

var (
	prebuildJob = stack.Job[prebuildRequest, struct{}]{Name: "prebuild"}
	checkJob    = stack.Job[checkRequest, check.Outcome]{Name: "check"}
	caseJob     = stack.Job[caseRequest, casecheck.Result]{Name: "case"}
)

// prebuildRequest asks for the modules of those checks that the device can run.
type prebuildRequest struct {
	Checks   []string
	Builders int
}

type checkRequest struct {
	Name     string
	Settings check.Settings
}

type caseRequest struct {
	Case     *casefile.Case
	Settings check.Settings
}

// Handlers are the runner's jobs.
func Handlers(driver *stack.Driver, harness *check.Harness) []worker.Handler {
	all := suite.All()
	prebuild := func(task *stack.Task, request prebuildRequest) (struct{}, error) {
		var modules []kernels.Module
		for _, c := range all {
			willRun := slices.Contains(request.Checks, c.Name) && check.Lacks(task.Context.Device(), c.Needs) == ""
			if willRun && c.Module != "" && !slices.Contains(modules, c.Module) {
				modules = append(modules, c.Module)
			}
		}
		harness.Prebuild(task, modules, request.Builders)
		return struct{}{}, nil
	}
	execute := func(task *stack.Task, request checkRequest) (check.Outcome, error) {
		i := slices.IndexFunc(all, func(c check.Check) bool { return c.Name == request.Name })
		return harness.Execute(task, all[i], request.Settings)
	}
	executeCase := func(task *stack.Task, request caseRequest) (casecheck.Result, error) {
		return casecheck.Execute(harness, task, request.Case, request.Settings)
	}
	return []worker.Handler{
		prebuildJob.Handle(driver, prebuild),
		checkJob.Handle(driver, execute),
		caseJob.Handle(driver, executeCase),
	}
}
