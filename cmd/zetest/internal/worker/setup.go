package worker

import (
	"slices"
	"strings"
)

// Setup is the surroundings of a worker. The zero value is those of this process.
type Setup struct {
	Env []string
	Dir string
}

// Without gives the same surroundings, less a variable.
func (s Setup) Without(name string) Setup {
	setsIt := func(setting string) bool { return strings.HasPrefix(setting, name+"=") }
	s.Env = slices.DeleteFunc(slices.Clone(s.Env), setsIt)
	return s
}

// With gives the same surroundings, with a variable set.
func (s Setup) With(name, value string) Setup {
	s = s.Without(name)
	s.Env = append(s.Env, name+"="+value)
	return s
}
