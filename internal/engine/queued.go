package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/ptxsort/ptxsort/driver"
)

// queued keeps track of the work that an engine has enqueued, so that freeing memory
// can wait for that alone. Waiting for the whole context would also wait for other
// libraries' work, and would end their graph captures.
//
// A stream of our own is marked with an event when it closes, or when somebody waits.
// A borrowed one may be gone by then, so it is marked after each use. The methods
// need the context current.
type queued struct {
	gpu *gpu

	// enqueuing is shared by those who have yet to mark their work on a borrowed stream,
	// and may already have let go of its buffers and modules.
	enqueuing sync.RWMutex

	mu       sync.Mutex
	own      map[*resource]driver.Stream
	marks    []mark
	unmarked bool // some work has no mark, because the driver failed
}

// A mark is an event that follows all the work on a stream.
type mark struct {
	stream *resource
	event  driver.Event
}

func (q *queued) addStream(s *Stream) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.own[s.resource] = s.handle
}

// destroyStream destroys one of our own streams, whose work still runs.
func (q *queued) destroyStream(s *Stream) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, open := q.own[s.resource]; open {
		q.mark(s.resource, s.handle)
		delete(q.own, s.resource)
	}
	return q.gpu.lib.DestroyStream(s.handle)
}

// used follows each use of a stream.
func (q *queued) used(s *Stream) {
	if s.borrowed {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.mark(s.resource, s.handle)
	}
}

// mark needs mu held.
func (q *queued) mark(stream *resource, handle driver.Stream) {
	lib := q.gpu.lib
	i := slices.IndexFunc(q.marks, func(m mark) bool { return m.stream == stream })
	if i < 0 { // take over a mark that has been passed, so that they do not pile up
		i = slices.IndexFunc(q.marks, func(m mark) bool { done, _ := lib.EventDone(m.event); return done })
	}
	var err error
	if i < 0 {
		var event driver.Event
		if event, err = lib.CreateEvent(driver.EventDisableTiming); err == nil {
			i, q.marks = len(q.marks), append(q.marks, mark{event: event})
		}
	}
	if err == nil {
		q.marks[i].stream, err = stream, lib.RecordEvent(q.marks[i].event, handle)
	}
	q.unmarked = q.unmarked || err != nil
}

// wait waits for all work that is queued now, or if asked for the whole context's.
// Calls must not overlap.
func (q *queued) wait(wholeContext bool) (err error) {
	g := q.gpu
	q.enqueuing.Lock()
	q.mu.Lock()
	q.enqueuing.Unlock()
	for stream, handle := range q.own {
		q.mark(stream, handle)
	}
	marks, wholeContext := q.marks, wholeContext || q.unmarked
	q.marks, q.unmarked = nil, false
	q.mu.Unlock()

	for _, m := range marks {
		// An event that was recorded into a graph cannot be waited for.
		wholeContext = wholeContext || g.await(context.Background(), m.event) != nil
		g.note(persist(func() error { return g.lib.DestroyEvent(m.event) }))
	}
	if wholeContext {
		err = persist(g.lib.SyncContext)
	}
	if err != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.unmarked = true
	}
	return err
}

// stop is the last wait. Streams that are destroyed afterwards get no mark.
func (q *queued) stop(wholeContext bool) error {
	defer clear(q.own)
	return q.wait(wholeContext)
}
