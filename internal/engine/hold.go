package engine

// A Hold keeps an engine open for one call, and the stream and buffers that the call
// uses. It can be used again after Release.
type Hold struct {
	engine    *Engine
	resources []*resource
}

// Engine holds e. It comes first.
func (h *Hold) Engine(e *Engine) error {
	err := e.enter()
	if err == nil {
		h.engine = e
	}
	return err
}

// Stream holds s, unless it is closed or another engine's.
func (h *Hold) Stream(s *Stream) error {
	return h.add(s.resource, func() string { return "the stream" })
}

// Array holds a's buffer, unless it is nil, closed or another engine's. name is
// called for the error.
func (h *Hold) Array(a *Array, name func() string) error {
	if a.buffer == nil {
		return nil
	}
	return h.add(a.buffer.resource, name)
}

func (h *Hold) add(r *resource, name func() string) error {
	if !r.tryEnter(h.engine) {
		return r.refusal(h.engine, name())
	}
	h.resources = append(h.resources, r)
	return nil
}

// Release lets go of everything.
func (h *Hold) Release() {
	for _, r := range h.resources {
		r.leave()
	}
	if h.engine != nil {
		h.engine.leave()
	}
	clear(h.resources)
	*h = Hold{resources: h.resources[:0]}
}
