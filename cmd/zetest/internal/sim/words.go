package sim

import (
	"errors"
	"strings"

	"zetest/cmd/zetest/internal/worker"
)

// These mirror ze/simulator/common/stop.h.
const (
	linePrefix       = "zetest simulator: "
	notModelledCode  = 77
	badSettingCode   = 78
	notModelledLabel = "not modelled: "
)

// LastWord is the last thing that the simulator said among a worker's last words, or "".
func LastWord(words string) string {
	said := ""
	for line := range strings.Lines(words) {
		if text, ours := strings.CutPrefix(line, linePrefix); ours {
			said = strings.TrimSpace(text)
		}
	}
	return said
}

// stopReason gives what the simulator said when it ended a worker with that code, or "" if err is anything else.
func stopReason(err error, code int) string {
	crash, crashed := errors.AsType[*worker.Crash](err)
	if !crashed || crash.ExitCode != code {
		return ""
	}
	return LastWord(crash.LastWords)
}

// Lack says what the simulator could not do, if that is why a job failed, and is otherwise "".
func Lack(err error) string {
	what, stopped := strings.CutPrefix(stopReason(err, notModelledCode), notModelledLabel)
	if !stopped {
		return ""
	}
	return "the simulator does not model " + what
}

// BadSetting says what is wrong with a ZETEST_SIM_ variable, if that is why a job failed, and is otherwise "".
func BadSetting(err error) string { return stopReason(err, badSettingCode) }
