package engine

import "context"

// A semaphore admits as many goroutines as its capacity, in order of arrival.
type semaphore chan struct{}

// acquire waits for a place, or for ctx. If it succeeds, release must follow.
func (s semaphore) acquire(ctx context.Context) error {
	if s.tryAcquire() {
		return nil
	}
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s semaphore) tryAcquire() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s semaphore) release() { <-s }
