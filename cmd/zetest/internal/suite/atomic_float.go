package suite

import "zetest/cmd/zetest/internal/check"

func floatAtomicChecks() []check.Check { return nil }
