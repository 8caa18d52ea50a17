package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog/log"
	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/casefile"
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/runner"
	"zetest/cmd/zetest/internal/suite"
	"zetest/cmd/zetest/internal/worker"
)

const runDescription = `A PATTERN is a check's name, a group such as atomic, or a glob such as 'atomic/*/int64'.
zetest list shows the names.
A CASE.toml describes a launch of your own kernel and what it must give, and a FOLDER is
all the cases in it and below it. Write ./memory for a folder that has the name of a group.`

func runCommand() *command {
	own := []cli.Flag{
		switchFlag("record", "save this target's outputs in the .npy files that cases expect and that are missing"),
		switchFlag("overwrite", "with --record, also replace the expected files that exist"),
	}
	return &command{arguments: checkPatterns, alsoFiles: "*.toml", Command: cli.Command{
		Name:        "run",
		Usage:       "run some checks, or your own kernels from case files",
		ArgsUsage:   "PATTERN|CASE.toml|FOLDER...",
		Description: runDescription,
		Flags:       slices.Concat(checkFlags(), own),
		Action:      runSome,
	}}
}

func runSome(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.New("run needs a pattern, such as call or 'atomic/*', or a case file; zetest all runs everything")
	}
	plan, err := readPlan(c)
	if err != nil {
		return err
	}
	var paths []string
	plan.Patterns, paths = splitArguments(c.Args().Slice())
	plan.Recording, err = readRecording(c, plan)
	if err != nil {
		return err
	}
	cases, err := casefile.Open(paths)
	if err != nil {
		return err
	}
	// openResults cannot know a file that is yet to be recorded.
	if path := c.String("output"); path != "" && cases.Uses(path) {
		return fmt.Errorf("cannot write %s: it is a case's own file; name another", path)
	}
	out, err := openResults(c, cases.Files()...)
	if err != nil {
		return err
	}
	plan.CaseNames = cases.Names()
	plan.Cases, err = readCases(c, cases, plan)
	if err != nil {
		return err
	}
	return runChecks(c, out, plan)
}

// splitArguments tells patterns from the paths of cases. What matches a check is a pattern, even
// beside a folder of that name. So is any other word that is no file, for the plan to refuse.
func splitArguments(arguments []string) (patterns, paths []string) {
	names := check.Names(suite.All())
	for _, argument := range arguments {
		info, err := os.Stat(argument)
		exists := err == nil
		matchesCheck := slices.ContainsFunc(names, pattern.List{argument}.Matches)
		if matchesCheck && exists && info.IsDir() {
			log.Info().Msgf("%[1]s means zetest's own checks; the folder of cases would be ./%[1]s", argument)
		}
		looksLikePath := casefile.HasExtension(argument) || strings.HasPrefix(argument, ".") ||
			strings.HasPrefix(argument, "/")
		if !matchesCheck && (exists || looksLikePath) {
			paths = append(paths, argument)
		} else {
			patterns = append(patterns, argument)
		}
	}
	return patterns, paths
}

func readRecording(c *cli.Context, plan runner.Plan) (casefile.Recording, error) {
	switch {
	case !c.Bool("record") && c.Bool("overwrite"):
		return casefile.RecordNothing, errors.New("--overwrite needs --record")
	case !c.Bool("record"):
		return casefile.RecordNothing, nil
	case plan.Soak():
		return casefile.RecordNothing, errors.New("--record saves one run: record first, and then repeat")
	case c.Bool("overwrite"):
		return casefile.RecordAll, nil
	}
	return casefile.RecordMissing, nil
}

func readCases(c *cli.Context, cases *casefile.Suite, plan runner.Plan) ([]*casefile.Case, error) {
	tools := worker.NewClient(worker.Setup{})
	defer func() { _ = tools.Shutdown() }() // all its answers are in by then
	read, err := cases.Read(casefile.Options{
		Skip:      plan.Skip,
		Recording: plan.Recording,
		Tools:     casefile.ToolsIn(c.Context, tools, durationOf(c, "timeout")),
	})
	if err == nil && plan.Recording != casefile.RecordNothing {
		for _, stray := range cases.Strays() {
			log.Info().Msg(output.Line(stray + " is not a relative path within the case's folder, " +
				"so that folder alone will not run elsewhere"))
		}
	}
	return read, err
}

// logRecorded is for the eye, since the text of a report leaves out the details of a pass.
func logRecorded(paths []string, target report.Target) {
	for _, path := range paths {
		log.Info().Msg(output.Line(fmt.Sprintf("recorded %s on target %s", path, target)))
	}
}
