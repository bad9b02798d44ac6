package filesort

import "context"

// An interruptible is a reader or writer that need not be waited for once ctx is done.
type interruptible struct {
	ctx      context.Context
	transfer func([]byte) (int, error)
}

func (i interruptible) Read(b []byte) (int, error)  { return i.do(b) }
func (i interruptible) Write(b []byte) (int, error) { return i.do(b) }

func (i interruptible) do(b []byte) (int, error) {
	if i.ctx.Err() != nil {
		return 0, i.ctx.Err()
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = i.transfer(b)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-i.ctx.Done():
		return 0, i.ctx.Err()
	}
}
