package suite

import "zetest/cmd/zetest/internal/check"

func syclModuleChecks() []check.Check { return nil }
