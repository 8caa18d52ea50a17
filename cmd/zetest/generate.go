package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/suite"
	"zetest/cmd/zetest/internal/target"
)

// generateCommand writes the man page and the shell completions that a package installs.
func generateCommand() *cli.Command {
	return &cli.Command{Name: "generate", Hidden: true, ArgsUsage: "DIR", Action: func(c *cli.Context) error {
		if c.NArg() != 1 {
			return errors.New("generate needs one folder to write to")
		}
		c.App.Description = manDescription
		man, err := c.App.ToManWithSection(1)
		errs := []error{err}
		files := map[string]string{"zetest.1": man}
		for _, script := range completions.Templates() {
			var text strings.Builder
			errs = append(errs, script.Execute(&text, c.App.VisibleCommands()))
			files[script.Name()] = text.String()
		}
		for name, text := range files {
			errs = append(errs, os.WriteFile(filepath.Join(c.Args().First(), name), []byte(text), 0o644))
		}
		return errors.Join(errs...)
	}}
}

const manDescription = `zetest checks, diagnoses and benchmarks Intel GPUs through Level Zero. Flags go after the command.
The manual is in share/doc/zetest, below the same prefix as this page.

It exits 0 if something ran and nothing failed, 1 if something failed, 2 on bad usage or input,
3 with no usable device or a broken install, and 130 if interrupted. zetest exec ends as its program does.`

// completion is one flag, as the shells need to know it.
type completion struct {
	Name, Usage string
	TakesValue  bool
	Values      string // separated by spaces; with none, file names are offered
}

func flagCompletions(command *cli.Command) (all []completion) {
	for _, flag := range command.VisibleFlags() {
		described := flag.(cli.DocGenerationFlag)
		c := completion{Name: flag.Names()[0], Usage: strings.ReplaceAll(described.GetUsage(), "`", ""), TakesValue: described.TakesValue()}
		switch c.Name {
		case "target":
			c.Values = "gpu cpu opencl sim:" + strings.Join(target.SimGPUs(), " sim:") + " dry:" + strings.Join(target.DryGPUs(), " dry:")
		case "format":
			_, formats, _ := strings.Cut(c.Usage, ": ")
			c.Values = strings.ReplaceAll(formats, ",", "")
		case "level":
			c.Values = "quick default full"
		case "skip", "expect-fail":
			c.Values = checkNames()
		}
		all = append(all, c)
	}
	return all
}

// checkNames returns the groups and the checks.
func checkNames() string {
	var names []string
	for _, c := range suite.All() {
		group, _, _ := strings.Cut(c.Name, "/")
		names = append(names, group, c.Name)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

var completions = template.Must(template.New("zetest.bash").Funcs(template.FuncMap{
	"flags":        flagCompletions,
	"checks":       checkNames,
	"escapeColons": strings.NewReplacer(":", `\:`).Replace,
	// plain drops what would be syntax inside the shells' quoted descriptions.
	"plain": strings.NewReplacer("'", "", `\`, "", "[", "(", "]", ")").Replace,
}).Parse(`_zetest() {
	# Bash splits words at : and =, so take them from the line itself.
	local line=${COMP_LINE:0:COMP_POINT} words offer=
	read -ra words <<<"${line//=/ }"
	[[ $line == *[\ =] ]] && words+=("")
	local word=${words[-1]}
	case "${#words[@]} ${words[1]} ${words[-2]} $word" in
	"2 "*) offer="{{range .}}{{.Name}} {{end}}--help --version" ;;
{{- range $command := .}}{{range flags .}}{{if .TakesValue}}
	*" {{$command.Name}} --{{.Name}} "*) offer="{{.Values}}" ;;{{end}}{{end}}
	*" {{.Name}} "*" -"*) offer="{{range flags .}}--{{.Name}} {{end}}--help" ;;
{{- end}}
	*" run "*) offer="{{checks}}" ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word")
	if [[ $word == *:* && $COMP_WORDBREAKS == *:* ]]; then
		COMPREPLY=("${COMPREPLY[@]#*:}")
	fi
}
complete -o default -F _zetest zetest
{{- define "zetest.zsh"}}#compdef zetest
if ((CURRENT == 2)); then
	local -a subcommands=({{range .}}
		'{{.Name}}:{{plain .Usage}}'{{end}}
	)
	_describe command subcommands
	return
fi
shift words
((CURRENT--))
case $words[1] in
{{- range .}}
{{.Name}}) _arguments{{range flags .}} \
	'*--{{.Name}}{{if .TakesValue}}={{end}}[{{plain .Usage}}]{{if .Values}}:value:({{escapeColons .Values}}){{else if .TakesValue}}:value:_files{{end}}'{{end}} \
	'*:argument:{{if eq .Name "run"}}({{checks}}){{else}}_files{{end}}' ;;
{{- end}}
esac
{{end}}
{{- define "zetest.fish"}}
{{- range $command := .}}complete -c zetest -n __fish_use_subcommand -f -a {{.Name}} -d '{{plain .Usage}}'
{{range flags .}}complete -c zetest -n '__fish_seen_subcommand_from {{$command.Name}}' -l {{.Name}} -d '{{plain .Usage}}'
{{- if .Values}} -x -a '{{.Values}}'{{else if .TakesValue}} -r{{end}}
{{end}}{{end}}complete -c zetest -n '__fish_seen_subcommand_from run' -f -a '{{checks}}'
{{end}}
`))
