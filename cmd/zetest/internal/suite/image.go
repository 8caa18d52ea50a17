package suite

import "zetest/cmd/zetest/internal/check"

func imageChecks() []check.Check { return nil }
