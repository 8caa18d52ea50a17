package inspect

import (
	"errors"
	"strings"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// This file says how a build failed, and what to try.

const compilerCrashed = "Intel's compiler crashed: "

// caughtCrash is how the log starts to tell of a signal that the compiler caught itself.
const caughtCrash = "Internal Compiler Error"

// settle puts the error of a build job into its result.
func settle(result built, err error) built {
	if err == nil {
		return result
	}
	result = built{}
	refusal, refused := errors.AsType[*ze.BuildError](err)
	crash, died := errors.AsType[*worker.Crash](err)
	switch {
	case refused:
		result.Error = refusal.Err.Error()
		result.Log = refusal.Log
		result.Crashed = strings.Contains(refusal.Log, caughtCrash)
		result.Refused = stack.InBuild(err) && !result.Crashed
	case died && crash.Signal == "SIGKILL":
		result.Error = "the build was killed, perhaps for lack of memory; GOMAXPROCS=1 builds one module at a time"
	case died && !crash.Late() && stack.InBuild(err):
		result.Error = err.Error()
		result.Crashed = true
	default:
		result.Error = "the driver did not finish the build: " + explain(err)
	}
	if result.Crashed {
		result.Error = compilerCrashed + result.Error
	}
	return result
}

func crashAdvice(o order, session *stack.Session) string {
	if o.sycl && defect.BuiltinCast.Affects(session.Properties, session.Device.DriverVersion) {
		return "This driver has the " + defect.BuiltinCast.Explain()
	}
	return "Try a newer driver, or --build-flags -ze-opt-disable. If the module is valid and the newest driver " +
		"crashes too, report it at github.com/intel/intel-graphics-compiler."
}
