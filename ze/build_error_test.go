package ze_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"zetest/ze"
)

func TestBuildErrorPicksTheCause(t *testing.T) {
	cases := map[string]struct {
		log, summary string
		missing      []string
	}{
		"no log": {},
		"Intel's build": {
			log: "warning: in kernel 'k': Stack call has been detected\nSee documentation:\n\n" +
				"error : unresolved external symbol stir at offset 708 in instructions segment #0 (aka kernel : k)\n" +
				"error : unresolved external symbol stir at offset 436 in instructions segment #0 (aka kernel : k)\n" +
				"error : unresolved external symbol  symbol #offsets at offset 8 in data segment #GLOBAL_VARIABLES",
			summary: "no definition of offsets, stir",
			missing: []string{"offsets", "stir"},
		},
		"Intel's link, which found one of two": {
			log: "Module <0x10>:  Unresolved Symbol <offsets> " +
				"Successfully Resolved Thru Dynamic Link to Module <0x20>\n" +
				"Module <0x10>:  Unresolved Symbol <stir>",
			summary: "no definition of stir",
			missing: []string{"stir"},
		},
		"Intel's compiler": {
			log: "error: undefined reference to `_Z4stirjj()'\nin kernel: 'k'\n" +
				"error: backend compiler failed build.",
			summary: "no definition of _Z4stirjj",
			missing: []string{"_Z4stirjj"},
		},
		"PoCL": {
			log: "Error(s) while linking: \nCannot find symbol stir in kernel library\n" +
				"Undefined reference for program scope variable: offsets\nDevice cpu failed to build the program",
			summary: "no definition of offsets, stir",
			missing: []string{"offsets", "stir"},
		},
		"a warning that says error": {
			log:     "warning: kernel error_diffusion compiled SIMD16 and spilled\nerror: Double type is not supported",
			summary: "error: Double type is not supported",
		},
		"a line that leads in": {
			log:     "Error(s) while linking: \nsymbol multiply defined\nthe build failed with OpenCL error -11",
			summary: "Error(s) while linking: symbol multiply defined",
		},
		"a cause that does not say error": {
			log:     "warning: unknown flag\nInvalid record\nthe build failed with OpenCL error -11",
			summary: "Invalid record",
		},
		"only a verdict": {
			log:     "warning: unknown flag\nerror: backend compiler failed build.",
			summary: "error: backend compiler failed build.",
		},
	}
	for name, c := range cases {
		err := &ze.BuildError{Log: c.log, Err: errors.New("refused")}
		want := strings.TrimSuffix("refused: "+c.summary, ": ")
		if err.Error() != want || !slices.Equal(err.Missing(), c.missing) {
			t.Errorf("%s: got %q and %q, want %q and %q", name, err, err.Missing(), want, c.missing)
		}
	}
}

func TestBuildErrorStaysShort(t *testing.T) {
	var log strings.Builder
	for _, name := range "abcdefghij" {
		log.WriteString("error : unresolved external symbol " + string(name) + "\n")
	}
	err := &ze.BuildError{Log: log.String(), Err: errors.New("refused")}
	if !strings.HasSuffix(err.Error(), "g, h and more") || len(err.Missing()) != 10 {
		t.Errorf("got %q and %q", err, err.Missing())
	}
}
