package suite

import "zetest/cmd/zetest/internal/check"

func linkChecks() []check.Check { return nil }
