package engine

import "sync/atomic"

// A resource is the lifetime of a buffer, stream, event or module. It ends with
// its own Close or with the engine's. There are no finalizers: the collector
// cannot see a device address in a queued launch or in another binding.
type resource struct {
	engine *Engine // nil for a caller's slice
	gpu    *gpu    // nil if it lives in host memory
	gate   gate
	flags  atomic.Pointer[errorFlag] // of a stream: a list, which grows on first need

	exposed atomic.Bool // others know its address, so their work may use it too
}

// enter keeps r and its engine open. If it succeeds, leave must follow. what
// names r in errors.
func (r *resource) enter(what string) error { return r.enterOn(nil, what) }

// enterOn is enter for a resource that must belong to e, if to any engine.
func (r *resource) enterOn(e *Engine, what string) error {
	if r.tryEnter(e) {
		return nil
	}
	return r.refusal(e, what)
}

func (r *resource) foreignTo(e *Engine) bool { return e != nil && r.engine != nil && r.engine != e }

func (r *resource) tryEnter(e *Engine) bool {
	if r == nil || r.foreignTo(e) || r.engine != nil && !r.engine.gate.enter() {
		return false
	}
	open := r.gate.enter()
	if !open {
		r.leaveEngine()
	}
	return open
}

// refusal says why tryEnter failed.
func (r *resource) refusal(e *Engine, what string) error {
	switch {
	case r == nil:
		return Invalidf("%s is nil or uninitialized", what)
	case r.foreignTo(e):
		return Invalidf("%s belongs to another engine", what)
	case r.engine != nil:
		if err := r.engine.enter(); err != nil {
			return err
		}
		r.engine.leave()
	}
	return closedError(what)
}

func (r *resource) leave() {
	r.gate.leave()
	r.leaveEngine()
}

func (r *resource) leaveEngine() {
	if r.engine != nil {
		r.engine.leave()
	}
}

// own has free called, in the GPU's context, when r or the engine closes.
func (r *resource) own(free func() error) { r.gpu.owned.Store(r, free) }

// close ends r. If queued work may be using r, wait must be set.
func (r *resource) close(wait bool) error {
	if r == nil {
		return nil
	}
	return r.gate.close(func() error {
		g := r.gpu
		if g == nil || !r.engine.gate.enter() {
			return nil // nothing to free, or the engine's Close frees it
		}
		defer r.engine.leave()
		free, owned := g.owned.Load(r)
		if !owned || g.lost.Load() != nil {
			return nil
		}
		if wait {
			g.freeing.Lock()
			defer g.freeing.Unlock()
		}
		return g.do(func() error {
			if wait {
				if err := g.queued.wait(r.exposed.Load()); err != nil {
					return err
				}
			}
			err := free.(func() error)()
			if err == nil { // or else the engine's Close tries again
				g.owned.Delete(r)
			}
			return err
		})
	})
}

// use calls f while r is open, in the GPU's context. If r lives in host memory,
// f gets nil.
func (r *resource) use(what string, f func(*gpu) error) error {
	if err := r.enter(what); err != nil {
		return err
	}
	defer r.leave()
	if r.gpu == nil {
		return f(nil)
	}
	return r.gpu.do(func() error { return f(r.gpu) })
}
