package suite

import "zetest/cmd/zetest/internal/check"

func matrixChecks() []check.Check { return nil }
