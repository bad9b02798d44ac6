package driver

import (
	"math"
	"time"
)

// A Stream is a CUstream: a queue of work. Zero is the legacy default stream.
type Stream uintptr

// CreateStream creates a stream that does not wait for the default stream.
func (l *Library) CreateStream() (Stream, error) {
	const nonBlocking = 1
	s, err := l.get(cuStreamCreate, nonBlocking)
	return Stream(s), err
}

// DestroyStream destroys s. Work that is already queued still runs.
func (l *Library) DestroyStream(s Stream) error { return l.call(cuStreamDestroy, uintptr(s)) }

// SyncStream waits, normally spinning, until s has finished its work.
func (l *Library) SyncStream(s Stream) error { return l.call(cuStreamSynchronize, uintptr(s)) }

// StreamDone reports whether s has finished its work.
func (l *Library) StreamDone(s Stream) (bool, error) {
	return l.query(cuStreamQuery, uintptr(s))
}

// WaitEvent makes later work on s wait for the latest recording of e.
func (l *Library) WaitEvent(s Stream, e Event) error {
	return l.call(cuStreamWaitEvent, uintptr(s), uintptr(e), 0)
}

// An Event is a CUevent: a point in a stream.
type Event uintptr

// EventFlags are options of an event. Zero makes an event that can be timed.
type EventFlags uint32

// Flags of an event.
const (
	EventBlockingSync  EventFlags = 1 // SyncEvent sleeps instead of spinning
	EventDisableTiming EventFlags = 2 // cheaper to record; Elapsed refuses it
)

// CreateEvent creates an event.
func (l *Library) CreateEvent(flags EventFlags) (Event, error) {
	e, err := l.get(cuEventCreate, uintptr(flags))
	return Event(e), err
}

// DestroyEvent destroys e, which need not have completed.
func (l *Library) DestroyEvent(e Event) error { return l.call(cuEventDestroy, uintptr(e)) }

// RecordEvent makes e stand for the work queued on s so far.
func (l *Library) RecordEvent(e Event, s Stream) error {
	return l.call(cuEventRecord, uintptr(e), uintptr(s))
}

// SyncEvent waits until e has completed.
func (l *Library) SyncEvent(e Event) error { return l.call(cuEventSynchronize, uintptr(e)) }

// EventDone reports whether e has completed. One never recorded has.
func (l *Library) EventDone(e Event) (bool, error) {
	return l.query(cuEventQuery, uintptr(e))
}

// Elapsed returns the time between two completed events.
func (l *Library) Elapsed(start, end Event) (time.Duration, error) {
	bits, err := l.get(cuEventElapsedTime, uintptr(start), uintptr(end))
	milliseconds := float64(math.Float32frombits(uint32(bits)))
	return time.Duration(milliseconds * float64(time.Millisecond)), err
}
