package main

import (
	"embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"
)

// generateCommand writes the man page and the shell completions that a package installs.
func generateCommand() *command {
	return &command{Command: cli.Command{Name: "generate", Hidden: true, ArgsUsage: "DIR", Action: generate}}
}

func generate(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("generate needs one folder to write to")
	}
	files, err := completionScripts()
	if err != nil {
		return err
	}
	files["zetest.1"], err = manualPage()
	if err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(c.Args().First(), name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

//go:embed completions/*.tmpl
var completionTemplates embed.FS

// completionScripts gives each shell's script by its file's name.
func completionScripts() (map[string]string, error) {
	functions := template.FuncMap{
		"escapeColons": strings.NewReplacer(":", `\:`).Replace,
		// plain drops what would be syntax inside the shells' quoted descriptions.
		"plain": strings.NewReplacer("'", "", `\`, "", "[", "(", "]", ")").Replace,
	}
	templates, err := template.New("").Funcs(functions).ParseFS(completionTemplates, "completions/*.tmpl")
	if err != nil {
		return nil, err
	}
	completions := completionsOf(commands())
	scripts := map[string]string{}
	for _, script := range templates.Templates() {
		var text strings.Builder
		if err := script.Execute(&text, completions); err != nil {
			return nil, err
		}
		scripts[strings.TrimSuffix(script.Name(), ".tmpl")] = text.String()
	}
	return scripts, nil
}
