package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

func (t *textWriter) devices(document *report.Devices) {
	t.header(&document.Header)
	for _, device := range document.Devices {
		t.heading(deviceTitle(&document.Header, device.Index))
		if device.Usable() {
			t.table("  ", deviceRows(device))
		} else {
			t.block("  ", device.Failure().Detail)
		}
	}
}

func deviceID(d report.Device) string { return fmt.Sprintf("%04x:%04x", d.VendorID, d.DeviceID) }

func deviceVersions(d report.Device) string {
	return fmt.Sprintf("API %s, SPIR-V %s%s", d.APIVersion, d.SPIRVVersion, prefixed(", hardware ", d.IPVersion))
}

func deviceRows(d report.Device) [][]string {
	size := func(bytes int) string { return humanize.IBytes(uint64(bytes)) }
	compute := fmt.Sprintf("%s at %d MHz, groups of up to %d", output.Count(d.EUs, "EU"), d.ClockMHz, d.MaxGroupItems)
	memory := fmt.Sprintf("%s, up to %s in one allocation, %s local",
		size(d.Memory), size(d.MaxAllocation), size(d.LocalMemory))
	subgroupSizes := strings.Trim(fmt.Sprint(d.SubgroupSizes), "[]")
	rows := [][]string{
		{"ID", deviceID(d)},
		{"UUID", d.UUID},
		{"Versions", deviceVersions(d)},
		{"Compute", compute},
		{"Subgroup sizes", cmp.Or(subgroupSizes, "none")},
		{"Features", cmp.Or(strings.Join(d.Features, " "), "none")},
		{"Memory", memory},
	}
	for i, engine := range d.Engines {
		kind := "copy only"
		if engine.Compute {
			kind = "compute"
		}
		rows = append(rows, []string{fmt.Sprintf("Engine %d", i), kind + ", " + output.Count(engine.Queues, "queue")})
	}
	return rows
}
