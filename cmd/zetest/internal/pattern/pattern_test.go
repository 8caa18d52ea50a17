package pattern

import "testing"

func TestMatches(t *testing.T) {
	const name = "atomic/add/global/int32"
	cases := map[string]bool{
		name:               true,
		"atomic":           true,
		"atomic/":          true,
		"atomic/add":       true,
		"*":                true,
		"*/int32":          true,
		"atomic/*/global":  true,
		"*int[13]?":        true,
		"atom":             false,
		"add":              false,
		"atomic/add/local": false,
		"":                 false,
		"*/int64":          false,
	}
	for pattern, want := range cases {
		list := List{pattern}
		if got := list.Matches(name); got != want {
			t.Errorf("%q: got %v", pattern, got)
		}
	}
}
