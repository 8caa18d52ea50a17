package suite

import "zetest/cmd/zetest/internal/check"

func streamChecks() []check.Check { return nil }
