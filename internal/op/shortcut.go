package op

import (
	"context"
	"log/slog"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// MaxShortcut is the most keys of a [Shortcut]: fewer than any operation's Threshold.
const MaxShortcut = 256

// A Shortcut lets any operation do a very small call on slices with its own types, where
// even describing it as a [Call] would take longer than the work:
//
//	var s op.Shortcut
//	for i := range options {
//		s.Apply(&options[i].option)
//	}
//	if s.Take(ctx, &sorting, len(keys)) {
//		sortHere(keys, s.Descending)
//		return nil
//	}
//
// It is open only to a call that is sure to succeed on the CPU, and that nobody watches.
// So it reports nothing: any other call goes on as a Call, which does.
type Shortcut struct {
	Descending bool

	given  Kind
	closed bool
	engine *engine.Engine
}

// Apply adds an option.
func (s *Shortcut) Apply(o *Option) {
	s.closed = s.closed || o.Nil || o.Kind&(s.given|^(On|Descending)) != 0
	s.given |= o.Kind
	if o.Kind == On {
		s.engine = (*engine.Engine)(o.Engine)
	}
}

// Take reports whether the caller may now do the work of a call on n keys, whose other
// arguments it has found good. If so, the call has been counted.
func (s *Shortcut) Take(ctx context.Context, o *Operation, n int) bool {
	if s.closed || n > MaxShortcut || s.given&^(On|o.Options) != 0 || ctx == nil || ctx.Err() != nil {
		return false
	}
	e := s.engine
	if e == nil {
		e, _ = engine.Default()
	}
	if !e.IsOpen() {
		return false
	}
	config := e.Config()
	routed := o.Plan != nil && config.Backend != engine.CPU
	if routed && (config.Backend == engine.GPU || config.IgnoreThresholds) || config.Observer != nil || config.Logger.Enabled(ctx, slog.LevelDebug) {
		return false
	}
	if n > 0 { // or else the call is idle
		if routed {
			e.Counts.Small.Add(1)
		}
		e.Counts.CPU.Add(1)
	}
	s.Descending = s.given&Descending != 0
	return true
}
