package main

import (
	"runtime/debug"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// CMakeLists.txt reads this line.
const version = "0.2.0"

// archivedCommit is filled in by "git archive", as .gitattributes asks, for a build with no repository.
const archivedCommit = "$Format:%H$"

func thisBuild() report.Build {
	const commitDigits = 7
	commit, modified := recordedCommit()
	if commit == "" && !strings.HasPrefix(archivedCommit, "$") {
		commit = archivedCommit
	}
	commit = commit[:min(len(commit), commitDigits)]
	if modified {
		commit += "-modified"
	}
	return report.Build{Version: version, Commit: commit}
}

// recordedCommit is what the Go tool noted of the repository that it built in.
func recordedCommit() (commit string, modified bool) {
	info, recorded := debug.ReadBuildInfo()
	if !recorded {
		return "", false
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			commit = setting.Value
		case "vcs.modified":
			modified = setting.Value == "true"
		}
	}
	return commit, modified
}
