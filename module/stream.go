package module

import (
	"context"
	"time"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// A Stream is a queue of work that runs in order, alongside other streams. On
// an engine without a GPU, work is done at once by the call that enqueues it.
type Stream engine.Stream

// NewStream creates a stream. It never waits for CUDA's default stream.
func (e *Engine) NewStream() (*Stream, error) {
	s, err := e.impl().NewStream()
	return (*Stream)(s), engine.Named("Engine.NewStream", err)
}

// BorrowStream wraps a stream that the caller created, in the primary context
// of e's GPU; 0 is CUDA's legacy default stream. Close leaves it in place.
func (e *Engine) BorrowStream(handle driver.Stream) (*Stream, error) {
	s, err := e.impl().BorrowStream(handle)
	return (*Stream)(s), engine.Named("Engine.BorrowStream", err)
}

// Handle returns the CUstream, for other bindings. It is valid until Close, and
// 0 on an engine without a GPU.
func (s *Stream) Handle() driver.Stream { return s.impl().Handle() }

// Sync waits for the work queued so far, and reports any fault in it, or a bad
// argument that only the device could read. If ctx ends first, the work goes on,
// and Sync may be called again.
func (s *Stream) Sync(ctx context.Context) error {
	return engine.Named("Stream.Sync", s.impl().Sync(ctx))
}

// Record makes the event stand for the work queued on s so far.
func (s *Stream) Record(event *Event) error {
	return engine.Named("Stream.Record", s.impl().Record(event.impl()))
}

// Wait makes later work on s wait for the event, as last recorded. The host
// does not wait.
func (s *Stream) Wait(event *Event) error {
	return engine.Named("Stream.Wait", s.impl().Wait(event.impl()))
}

// Close ends the stream. Work that is queued still runs, and Close waits for it only
// if the stream has had a call whose arguments only the device could check, such as
// offsets there.
func (s *Stream) Close() error { return engine.Named("Stream.Close", s.impl().Close()) }

func (s *Stream) impl() *engine.Stream { return (*engine.Stream)(s) }

// An Event marks a point in a stream, to wait for or to time.
type Event engine.Event

// NewEvent creates an event. It may be recorded any number of times.
func (e *Engine) NewEvent() (*Event, error) {
	event, err := e.impl().NewEvent()
	return (*Event)(event), engine.Named("Engine.NewEvent", err)
}

// Sync waits for the work that the event stands for, or until ctx ends.
func (e *Event) Sync(ctx context.Context) error {
	return engine.Named("Event.Sync", e.impl().Sync(ctx))
}

// Since waits for both events, and returns the time from start to e.
func (e *Event) Since(ctx context.Context, start *Event) (time.Duration, error) {
	elapsed, err := e.impl().Since(ctx, start.impl())
	return elapsed, engine.Named("Event.Since", err)
}

// Close frees the event.
func (e *Event) Close() error { return engine.Named("Event.Close", e.impl().Close()) }

func (e *Event) impl() *engine.Event { return (*engine.Event)(e) }
