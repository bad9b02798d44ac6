// Package pipeline runs tasks at the same time, and hands on what they make in
// the order of the tasks. How far they get ahead is bounded, and so is their memory.
package pipeline

import (
	"context"
	"sync"
)

// A Value holds memory or a file until it is released.
type Value interface{ Release() }

// A Task makes values, and gives each away to emit. It returns emit's error.
type Task[T Value] func(ctx context.Context, emit func(T) error) error

// A Plan gives tasks to start, which waits for a free worker. It returns start's
// error. Even then the task has run, with a cancelled context, and so cleaned up.
type Plan[T Value] func(ctx context.Context, start func(Task[T]) error) error

// A Queue is the values of a plan's tasks, in order. The first error stops them
// all. If the plan or a task panics, so does Close.
type Queue[T Value] struct {
	parent, ctx context.Context
	cancel      func()
	running     sync.WaitGroup

	tasks   chan chan T // the values of each task after the current one
	current chan T

	stop     sync.Once
	err      error
	panicked any
}

// Start runs the plan on a goroutine of its own. At most so many workers have
// values still to be taken, and each waits once it is more than ahead values ahead.
// Close the result.
func Start[T Value](ctx context.Context, workers, ahead int, plan Plan[T]) *Queue[T] {
	q := &Queue[T]{parent: ctx, tasks: make(chan chan T, max(workers, 1)-1)}
	q.ctx, q.cancel = context.WithCancel(ctx)
	q.running.Go(func() {
		defer close(q.tasks)
		q.guard(func() error { return plan(q.ctx, func(task Task[T]) error { return q.start(task, ahead) }) })
	})
	return q
}

func (q *Queue[T]) start(task Task[T], ahead int) error {
	values := make(chan T, ahead)
	select {
	case q.tasks <- values:
	case <-q.ctx.Done():
	}
	q.running.Go(func() {
		defer close(values)
		q.guard(func() error {
			return task(q.ctx, func(value T) error {
				if q.ctx.Err() == nil {
					select {
					case values <- value:
						return nil
					case <-q.ctx.Done():
					}
				}
				value.Release()
				return q.ctx.Err()
			})
		})
	})
	return q.ctx.Err()
}

func (q *Queue[T]) guard(work func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			q.fail(nil, cause)
		}
	}()
	if err := work(); err != nil {
		q.fail(err, nil)
	}
}

func (q *Queue[T]) fail(err error, panicked any) {
	q.stop.Do(func() { q.err, q.panicked = err, panicked })
	q.cancel()
}

// Next gives the next value away. It returns false at the end, and after a failure.
func (q *Queue[T]) Next() (value T, ok bool) {
	for q.ctx.Err() == nil {
		if q.current == nil {
			if q.current = <-q.tasks; q.current == nil {
				return value, false
			}
		} else if value, ok = <-q.current; ok {
			return value, true
		} else {
			q.current = nil
		}
	}
	q.fail(q.parent.Err(), nil)
	return value, false
}

// Close stops the tasks, waits for them, and releases the values that are left.
// It returns why Next returned false, and may be called again.
func (q *Queue[T]) Close() error {
	q.fail(nil, nil)
	q.running.Wait()
	drain(q.current)
	for values := range q.tasks {
		drain(values)
	}
	if cause := q.panicked; cause != nil {
		q.panicked = nil
		panic(cause)
	}
	return q.err
}

func drain[T Value](values chan T) {
	for len(values) > 0 {
		(<-values).Release()
	}
}

// Each gives every value away to take, and closes the queue.
func (q *Queue[T]) Each(take func(T) error) error {
	defer q.Close() // in case take panics
	for value, ok := q.Next(); ok; value, ok = q.Next() {
		if err := take(value); err != nil {
			q.fail(err, nil)
		}
	}
	return q.Close()
}
