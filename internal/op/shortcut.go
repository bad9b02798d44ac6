package op

import (
	"context"
	"time"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// MaxShortcut is so few keys that no operation's Threshold would send them to the GPU.
const MaxShortcut = 256

// A Shortcut lets any operation do a very small call on slices with its own types, where
// even describing it as a [Call] would take longer than the work:
//
//	var s op.Shortcut
//	for i := range options {
//		s.Apply(&options[i].option)
//	}
//	if len(keys) <= op.MaxShortcut && s.Begin(ctx, &sorting) {
//		sortHere(keys, s.Descending())
//		return s.End(ctx, "radix.Sort", len(keys))
//	}
//
// It is open only to a call that may run on the CPU, with no options but On and
// Descending. It reports no errors: any other call goes on as a Call, which does. So may
// one that has begun, and has changed nothing.
type Shortcut struct {
	given  Kind
	closed bool
	reason string
	engine *engine.Engine
	began  time.Duration // since epoch, if there is an observer
}

var epoch = time.Now()

// Apply adds an option.
func (s *Shortcut) Apply(o *Option) {
	s.closed = s.closed || o.Nil || o.Kind&(s.given|^(On|Descending)) != 0
	s.given |= o.Kind
	if o.Kind == On {
		s.engine = (*engine.Engine)(o.Engine)
	}
}

// Descending reports whether that option was given.
func (s *Shortcut) Descending() bool { return s.given&Descending != 0 }

// Begin reports whether the caller may do the work, if it finds its other arguments good.
func (s *Shortcut) Begin(ctx context.Context, o *Operation) bool {
	if s.closed || s.given&^(On|o.Options) != 0 || ctx == nil || ctx.Err() != nil {
		return false
	}
	if s.engine == nil {
		s.engine, _ = engine.Default()
	}
	if !s.engine.IsOpen() {
		return false
	}
	config := s.engine.Config()
	if config.Observer != nil {
		s.began = time.Since(epoch)
	}
	switch {
	case o.Plan == nil:
		s.reason = becauseCPUWork
	case config.Backend == engine.CPU:
		s.reason = becauseCPUEngine
	case config.Backend == engine.Automatic && !config.IgnoreThresholds:
		s.reason = becauseSmall
	}
	return s.reason != ""
}

// End counts, logs and shows the observer a call on n keys that has succeeded.
func (s *Shortcut) End(ctx context.Context, name string, n int) error {
	e, backend, reason := s.engine, "", ""
	if n > 0 { // or else the call was idle
		if backend, reason = "cpu", s.reason; reason == becauseSmall {
			e.Counts.Small.Add(1)
		}
		e.Counts.CPU.Add(1)
		logRoute(ctx, e, name, n, backend, reason)
	}
	if observe := e.Config().Observer; observe != nil {
		observe(ctx, engine.Call{Operation: name, Count: n, Backend: backend, Reason: reason, Duration: time.Since(epoch) - s.began})
	}
	return nil
}
