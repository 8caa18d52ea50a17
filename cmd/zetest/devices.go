package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/report"
)

func devicesCommand() *command {
	return &command{Command: cli.Command{
		Name:   "devices",
		Usage:  "show drivers, devices, subgroup sizes, engines and memory",
		Flags:  slices.Concat(targetFlags(), outputFlags(report.KindDevices)),
		Action: listDevices,
	}}
}

func listDevices(c *cli.Context) error {
	out, err := openResults(c)
	if err != nil {
		return err
	}
	target, err := openTarget(c, report.KindDevices)
	if err != nil {
		return err
	}
	target.stack.Close()
	return out.conclude(&report.Devices{Header: target.headerNow(c.Err() != nil)})
}
