package suite

import "zetest/cmd/zetest/internal/check"

func programChecks() []check.Check { return nil }
