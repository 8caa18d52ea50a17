package suite

import "zetest/cmd/zetest/internal/check"

func narrowMathChecks() []check.Check { return nil }
