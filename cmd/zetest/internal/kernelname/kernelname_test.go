package kernelname

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

const (
	scale  = "_ZTSN3app6detail5ScaleIfLi4EEE"
	lambda = "_ZTSZZN3app4moreERN4sycl3_V15queueEPfENKUlRNS1_7handlerEE_clES6_EUlvE_"
)

func TestFormsOfAName(t *testing.T) {
	cases := []struct{ name, demangled, short string }{
		{scale, "app::detail::Scale<float, 4>", "Scale<float, 4>"},
		{"_Z5saxpyPff", "saxpy(float*, float)", "saxpy"},
		{"saxpy", "", "saxpy"},
		{"_Zbroken", "", "_Zbroken"},
	}
	for _, c := range cases {
		if demangled, short := Demangle(c.name), Short(c.name); demangled != c.demangled || short != c.short {
			t.Errorf("%s: got %q and %q", c.name, demangled, short)
		}
	}
	if got, want := Short(lambda), "more::{lambda#1}::{lambda#1}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPatterns(t *testing.T) {
	cases := map[string]bool{
		"Scale":             true,
		"detail::Scale":     true,
		"Scale<float, 4>":   true,
		"app*4>":            true,
		"^Scale<float, 4>$": true,
		"^" + scale + "$":   true,
		"Sca…4>":            true,
		"scale":             false,
		"^Scale$":           false,
		"^detail":           false,
		"Sc.le":             false,
		"[":                 false,
	}
	for text, want := range cases {
		pattern, err := ParsePattern(text)
		if err != nil || pattern.Matches(Forms(scale)) != want {
			t.Errorf("%q: want %v; %v", text, want, err)
		}
	}
	if _, err := ParsePattern(" "); err == nil {
		t.Error("an empty pattern was taken")
	}
}

// doubling is a function whose every parameter is a pair of the one before.
func doubling(depth int) string {
	name := "_Z1f1a1pIS_S_E"
	for i := 1; i < depth; i++ {
		last := strings.ToUpper(strconv.FormatInt(int64(i), 36))
		name += fmt.Sprintf("S0_IS%s_S%s_E", last, last)
	}
	return name
}

func TestANameCannotGrowWithoutBound(t *testing.T) {
	if got := Demangle(doubling(2)); got != "f(a, p<a, a>, p<p<a, a>, p<a, a> >)" {
		t.Errorf("got %q", got)
	}
	if length := len(Demangle(doubling(100))); length != 1<<lengthLimitBits {
		t.Errorf("got %d bytes", length)
	}
}

func TestAHugeNameIsLeftAsItIs(t *testing.T) {
	if name := "_Z1f" + strings.Repeat("P", 200_000) + "i"; Short(name) != name {
		t.Error("it was demangled")
	}
}

func FuzzForms(f *testing.F) {
	f.Add(lambda)
	f.Add(doubling(5))
	f.Fuzz(func(t *testing.T, name string) {
		for _, form := range Forms(name) {
			if len(form) > max(len(name), 1<<lengthLimitBits) {
				t.Fatalf("a form of %d bytes", len(form))
			}
		}
	})
}
