package casefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"zetest/cmd/zetest/internal/array"
	"zetest/cmd/zetest/internal/kernelname"
	"zetest/cmd/zetest/internal/output"
)

// otherWords are what OpenCL, NumPy and habit call our keys and types.
var otherWords = map[string]string{
	"arg": "argument", "args": "argument", "flags": "build_flags", "local_size": "group_size",
	"local": "local_bytes", "dtype": "type", "size": "count", "length": "count", "want": "expect",
	"tolerance": "ulp", "rtol": "ulp", "atol": "ulp",
	"char": "int8", "short": "int16", "int": "int32", "long": "int64",
	"uchar": "uint8", "ushort": "uint16", "uint": "uint32", "ulong": "uint64", "size_t": "uint64", "bool": "uint8",
	"half": "float16", "float": "float32", "double": "float64", "f16": "float16", "f32": "float32", "f64": "float64",
}

// suggest says what an unknown word may have been meant for, or else what there is.
func suggest(word string, known []string) string {
	const mostListed = 12
	if meant := nearest(word, known); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(known) > mostListed {
		return fmt.Sprintf("there are %s and %s",
			strings.Join(known[:mostListed], ", "), output.Count(len(known)-mostListed, "other"))
	}
	return "there are " + strings.Join(known, ", ")
}

// nearest is "" if nothing is near.
func nearest(word string, known []string) string {
	const (
		mostEdits = 2
		// Comparing takes quadratic time, and nobody types a longer word.
		mostLetters = 200
	)
	word = strings.ToLower(word)
	if slices.Contains(known, otherWords[word]) {
		return otherWords[word]
	}
	if len(word) > mostLetters {
		return ""
	}
	best := ""
	fewest := mostEdits + 1
	for _, candidate := range known {
		edits := smetrics.WagnerFischer(word, strings.ToLower(candidate), 1, 1, 1)
		if edits < fewest && edits < len(word) {
			best = candidate
			fewest = edits
		}
	}
	return best
}

// suggestKernel also knows a C++ kernel by the names that inspect shows for it.
func suggestKernel(word string, names []string) string {
	for _, name := range names {
		if slices.Contains(kernelname.Forms(name), word) {
			return fmt.Sprintf("give its mangled name, %q", name)
		}
	}
	return suggest(word, names)
}

func suggestType(name string) string {
	component := strings.TrimRight(name, "0123456789")
	lanes := name[len(component):]
	meant := array.Type(otherWords[component])
	if meant.Size() > 0 && slices.Contains([]string{"2", "3", "4", "8", "16"}, lanes) {
		return fmt.Sprintf("for a vector, give the type of its components, %q", meant)
	}
	var names []string
	for _, t := range array.Types {
		names = append(names, string(t))
	}
	return suggest(name, names)
}
