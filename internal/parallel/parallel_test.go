package parallel

import (
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryElementOnce(t *testing.T) {
	for _, n := range []int{0, 1, 4, 5, 1003} {
		visits := make([]int, n)
		Ranges(5, n, func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		})
		Tasks(5, n, func(_, task int) { visits[task] += 10 })
		assert.Equal(t, slices.Repeat([]int{11}, n), visits)
	}
}

func TestTryRunsAllAndReturnsTheLowestError(t *testing.T) {
	errs := []error{nil, nil, io.EOF, nil, io.ErrShortWrite}
	var ran atomic.Int32
	assert.Equal(t, io.EOF, Try(3, len(errs), func(task int) error { ran.Add(1); return errs[task] }))
	assert.EqualValues(t, len(errs), ran.Load())
	assert.NoError(t, Try(3, 2, func(task int) error { return errs[task] }))
}

func TestPanicReachesTheCallerLast(t *testing.T) {
	for culprit := range 4 {
		var finished atomic.Int32
		assert.PanicsWithValue(t, "boom", func() {
			Run(4, func(worker int) {
				if worker == culprit {
					panic("boom")
				}
				runtime.Gosched()
				finished.Add(1)
			})
		})
		assert.EqualValues(t, 3, finished.Load())
	}
}

func TestGoexitReachesTheCaller(t *testing.T) {
	returned, done := false, make(chan struct{})
	go func() {
		defer close(done)
		Run(2, func(worker int) {
			if worker == 1 {
				runtime.Goexit()
			}
		})
		returned = true
	}()
	<-done
	assert.False(t, returned)
}
