package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// oneLine undoes the wrapping and the indenting of a text.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// typeset gives the man page as a terminal shows it, and fails on any warning of groff's.
func typeset(t *testing.T) string {
	t.Helper()
	var warnings strings.Builder
	groff := exec.Command("groff", "-man", "-Tutf8", "-ww", "-P-cbou", "-rLL=500n")
	groff.Stdin = strings.NewReader(must(manualPage()))
	groff.Stderr = &warnings
	page, err := groff.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("groff: %v\n%s", err, &warnings)
	}
	return string(page)
}

func TestHelpAndManPageExplainEveryCommand(t *testing.T) {
	page := oneLine(typeset(t))
	for _, command := range newApp().VisibleCommands() {
		if len(examples[command.Name]) == 0 {
			t.Errorf("%s has no example", command.Name)
		}
		if command.ArgsUsage != "" && command.Description == "" {
			t.Errorf("%s does not explain its arguments", command.Name)
		}
		wanted := []string{command.Usage, command.ArgsUsage, command.Description}
		for _, flag := range command.Flags {
			wanted = append(wanted, flag.String())
		}
		for _, example := range examples[command.Name] {
			wanted = append(wanted, example.Purpose, example.Line)
		}
		help := oneLine(string(must(exec.Command("zetest", command.Name, "--help").Output())))
		for _, text := range wanted {
			if !strings.Contains(page, oneLine(text)) {
				t.Errorf("the man page lacks %q", text)
			}
			if !strings.Contains(help, oneLine(text)) {
				t.Errorf("zetest %s --help lacks %q", command.Name, text)
			}
		}
	}
}

// shellWords splits a command line as a shell does.
func shellWords(line string) []string {
	words := must(exec.Command("sh", "-c", `printf '%s\n' `+line).Output())
	return strings.Split(strings.TrimSuffix(string(words), "\n"), "\n")
}

func TestExamplesParse(t *testing.T) {
	for name, ofCommand := range examples {
		for _, example := range ofCommand {
			app := newApp()
			reached := ""
			for _, command := range app.Commands {
				command.Action = func(*cli.Context) error {
					reached = command.Name
					return nil
				}
			}
			args, err := flagsFirst(app, shellWords(example.Line))
			if err == nil {
				err = app.Run(args)
			}
			if err != nil || reached != name {
				t.Errorf("%s reached the command %q, not %s: %v", example.Line, reached, name, err)
			}
		}
	}
}
