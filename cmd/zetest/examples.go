package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// example is a command line as a user would type it into a shell.
type example struct{ Purpose, Line string }

// examples are shown by each command's --help, and by the man page.
var examples = map[string][]example{
	"all": {
		{"Check every Intel GPU.", "zetest all"},
		{"Check the installed driver and compiler on a machine with no GPU.", "zetest all --target sim:dg2"},
		{"Write a report to paste into an issue.", "zetest all --format markdown --output zetest.md"},
	},
	"run": {
		{"Run one group of checks, and those that match a glob.", "zetest run call 'atomic/*/int64'"},
		{"Look for a rare failure, with new data in each round.", "zetest run sync --repeat 20"},
		{"Record what your own kernel gives on the CPU.", "zetest run saxpy.toml --record --target cpu"},
		{"Hold a simulated Arc A card to a folder of such cases.", "zetest run ./cases --target sim:dg2"},
	},
	"list": {
		{"Find the names that run, bench and --skip take.", "zetest list"},
	},
	"devices": {
		{"Show the Intel GPUs of this machine.", "zetest devices"},
		{"Show what the driver says of a GPU that you do not own.", "zetest devices --target dry:pvc"},
	},
	"doctor": {
		{"Diagnose this machine.", "zetest doctor"},
		{
			"Find out why PyTorch sees no GPU.",
			"zetest doctor -- python -c 'import torch; print(torch.xpu.is_available())'",
		},
		{"Diagnose a mounted image.", "zetest doctor --root /mnt/image"},
	},
	"inspect": {
		{"List the kernels of a module.", "zetest inspect kernels.spv"},
		{"Fail if a kernel spills on an Arc A card.", "zetest inspect kernels.spv --target dry:dg2 --max-spill 0"},
		{"See the spills of some kernels in a SYCL library.", "zetest inspect libapp.so --kernel gemm --target gpu"},
	},
	"bench": {
		{"Take a few figures quickly.", "zetest bench --level quick"},
		{"Save every figure.", "zetest bench --format json --output old.json"},
		{"Fail if a figure has become worse since then.", "zetest bench --baseline old.json"},
	},
	"burn": {
		{"Load every GPU overnight.", "zetest burn --duration 8h"},
		{"Test only the memory, but most of it.", "zetest burn burn/memory --duration 10m --memory 90%"},
	},
	"compare": {
		{"See what an upgrade changed, from two reports saved with --format json.", "zetest compare old.json new.json"},
		{"Fail on new spills, but let old ones grow a little.", "zetest compare old.json new.json --threshold 5%"},
	},
	"show": {
		{"Turn a report of zetest all into JUnit XML.", "zetest show all.json --format junit --output all.xml"},
	},
	"fleet": {
		{"Name the nodes to look at, where each should have six GPUs.", "zetest fleet reports --expect-devices 6"},
		{"Print only those nodes' names, as Slurm takes them.", "zetest fleet reports --format nodelist"},
	},
	"exec": {
		{"Run a program on a simulated Arc A770.", "zetest exec --target sim:dg2 -- ./program"},
	},
}

// helpTemplate is urfave/cli's help for a command, followed by its examples.
func helpTemplate(commandName string) string {
	var help strings.Builder
	help.WriteString(cli.CommandHelpTemplate + "\nEXAMPLES:\n")
	for _, example := range examples[commandName] {
		fmt.Fprintf(&help, "   # %s\n   %s\n", example.Purpose, example.Line)
	}
	return help.String()
}
