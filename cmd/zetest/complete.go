package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/report"
)

// completer is a flag that knows which values a shell should offer for it.
type completer interface{ offers() []string }

// choiceFlag takes one of a few words.
type choiceFlag struct {
	*cli.StringFlag
	choices []string
}

func (f choiceFlag) offers() []string { return f.choices }

// namesFlag takes a list of the names of checks or benchmarks.
type namesFlag struct {
	*cli.StringSliceFlag
	names func() []string
}

func (f namesFlag) offers() []string { return f.names() }

func listFlag(name, usage string, names func() []string) cli.Flag {
	return namesFlag{StringSliceFlag: &cli.StringSliceFlag{Name: name, Usage: usage}, names: names}
}

// withGroups gives the names and their groups, sorted.
func withGroups(names []string) []string {
	patterns := slices.Clone(names)
	for _, name := range names {
		patterns = append(patterns, report.Group(name))
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// commandCompletion is one command, as the shells need to know it.
type commandCompletion struct {
	Name, Usage string
	Flags       []flagCompletion
	// Arguments are separated by spaces. With none, file names are offered.
	Arguments string
	// AlsoFiles is as in [command].
	AlsoFiles string
}

type flagCompletion struct {
	Name, Usage string
	TakesValue  bool
	// Values are as for [commandCompletion.Arguments].
	Values string
}

func completionsOf(commands []*command) []commandCompletion {
	var all []commandCompletion
	for _, command := range commands {
		if command.Hidden {
			continue
		}
		completion := commandCompletion{Name: command.Name, Usage: command.Usage, AlsoFiles: command.alsoFiles}
		if command.arguments != nil {
			completion.Arguments = strings.Join(command.arguments(), " ")
		}
		for _, flag := range command.Flags {
			completion.Flags = append(completion.Flags, completionOf(flag))
		}
		all = append(all, completion)
	}
	return all
}

func completionOf(flag cli.Flag) flagCompletion {
	described := flag.(cli.DocGenerationFlag)
	completion := flagCompletion{
		Name:       flag.Names()[0],
		Usage:      strings.ReplaceAll(described.GetUsage(), "`", ""),
		TakesValue: described.TakesValue(),
	}
	if withValues, ok := flag.(completer); ok {
		completion.Values = strings.Join(withValues.offers(), " ")
	}
	return completion
}
