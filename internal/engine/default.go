package engine

import (
	"sync"
	"sync/atomic"
)

var (
	builtinDefault atomic.Pointer[Engine] // opened on first use, and never closed
	chosenDefault  atomic.Pointer[Engine] // the program's, if it has set one
	openingDefault sync.Mutex
)

// Default returns the engine of the calls that name none. A failure to open it
// is not remembered.
func Default() (*Engine, error) {
	if e := chosenDefault.Load(); e != nil {
		return e, nil
	} else if e := builtinDefault.Load(); e != nil {
		return e, nil
	}
	openingDefault.Lock()
	defer openingDefault.Unlock()
	if builtinDefault.Load() == nil {
		e, err := Open(Config{})
		if err != nil {
			return nil, err
		}
		builtinDefault.Store(e)
	}
	return builtinDefault.Load(), nil
}

// SetDefault makes e the default engine, or for nil the built-in one again.
func SetDefault(e *Engine) error {
	if e != nil {
		if err := e.enter(); err != nil {
			return err
		}
		defer e.leave()
	}
	chosenDefault.Store(e)
	return nil
}

func (e *Engine) isDefault() bool { return e == chosenDefault.Load() || e == builtinDefault.Load() }
