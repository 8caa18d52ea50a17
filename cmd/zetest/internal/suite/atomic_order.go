package suite

import "zetest/cmd/zetest/internal/check"

func memoryOrderChecks() []check.Check { return nil }
