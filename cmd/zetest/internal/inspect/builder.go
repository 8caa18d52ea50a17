package inspect

import (
	"context"
	"strings"

	"github.com/rs/zerolog/log"

	"zetest/cmd/zetest/internal/stack"
	"zetest/spirv"
)

// An order is a module to build.
type order struct {
	module []byte
	// description is nil if SPIRV-Tools gave none.
	description *spirv.Module
	origin
	// flags are the user's. They come after the module's own.
	flags string
}

// A builder builds for one GPU, on as many workers as it has callers.
type builder struct {
	// first is the stack's session. Others are its twins.
	first *stack.Session
	idle  chan *stack.Session
}

func newBuilder(session *stack.Session, mostIdle int) *builder {
	b := &builder{first: session, idle: make(chan *stack.Session, mostIdle)}
	b.idle <- session
	return b
}

func (b *builder) build(ctx context.Context, o order) built {
	gpu := b.first.Properties
	// The SYCL runtime would not try, so a module that happens to build proves nothing.
	lack := declaredLack(o.settings.Needs, gpu)
	if lack != "" {
		return built{Skipped: lack}
	}
	session := b.take()
	defer b.release(session)
	request := buildRequest{Module: o.module, Flags: strings.TrimSpace(o.settings.Flags(gpu.DeviceID) + " " + o.flags)}
	log.Debug().Str("gpu", gpu.Name).Int("bytes", len(o.module)).Str("flags", request.Flags).Msg("building a module")
	result := settle(buildJob.Call(ctx, session, stack.Work{Name: "an earlier build"}, request))
	result.Flags = request.Flags
	excuse(&result, o, gpu)
	if result.Crashed {
		result.Advice = crashAdvice(o, session)
	}
	return result
}

func (b *builder) take() *stack.Session {
	select {
	case session := <-b.idle:
		return session
	default:
		return b.first.Twin()
	}
}

func (b *builder) release(session *stack.Session) {
	select {
	case b.idle <- session:
	default:
		_ = session.Shutdown() // its builds have all been answered
	}
}

func (b *builder) close() {
	close(b.idle)
	for session := range b.idle {
		_ = session.Shutdown() // its builds have all been answered
	}
}
