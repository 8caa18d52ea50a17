package main

import (
	_ "embed"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"
)

//go:embed zetest.1.tmpl
var manualTemplate string

// roffEscapes keep text from being read as a request, and hyphens and quotes as a shell needs them.
var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n.", "\n\\&.")

// manualPage gives zetest(1). That of urfave/cli has no place for a command's arguments or examples.
func manualPage() (string, error) {
	functions := template.FuncMap{
		"roff":     roffEscapes.Replace,
		"examples": func(commandName string) []example { return examples[commandName] },
		"flagHelp": flagHelpOf,
	}
	page, err := template.New("").Funcs(functions).Parse(manualTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = page.Execute(&text, newApp())
	return text.String(), err
}

// flagHelp is the two columns of a flag's line in --help.
type flagHelp struct{ Syntax, Meaning string }

func flagHelpOf(flag cli.Flag) flagHelp {
	syntax, meaning, _ := strings.Cut(flag.String(), "\t")
	return flagHelp{Syntax: syntax, Meaning: meaning}
}
