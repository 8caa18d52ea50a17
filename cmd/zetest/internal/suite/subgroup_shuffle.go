package suite

import "zetest/cmd/zetest/internal/check"

func shuffleChecks() []check.Check { return nil }
