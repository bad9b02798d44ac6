package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestATeamFinishesEachStepBeforeTheNext(t *testing.T) {
	team := NewTeam(5)
	defer team.Close()
	visits := make([]int, 100)
	for step := range 200 {
		team.Tasks(len(visits), func(_, task int) { visits[(task+step)%len(visits)]++ })
		if step%50 == 0 {
			time.Sleep(time.Millisecond) // and so the others stop spinning
		}
	}
	assert.Equal(t, slices.Repeat([]int{200}, len(visits)), visits)
}

// everyWorker has each of four workers take one task, and then end as it is told.
func everyWorker(end func(worker int)) {
	var all sync.WaitGroup
	all.Add(4)
	Tasks(4, 4, func(worker, _ int) {
		all.Done()
		all.Wait()
		end(worker)
	})
}

func TestATeamFailsOnTheCallerLast(t *testing.T) {
	for culprit := range 4 {
		var finished atomic.Int32
		assert.PanicsWithValue(t, "boom", func() {
			everyWorker(func(worker int) {
				if worker == culprit {
					panic("boom")
				}
				time.Sleep(time.Millisecond)
				finished.Add(1)
			})
		})
		assert.EqualValues(t, 3, finished.Load())

		returned, done := false, make(chan struct{})
		go func() {
			defer close(done)
			everyWorker(func(worker int) {
				if worker == culprit {
					runtime.Goexit()
				}
			})
			returned = true
		}()
		<-done
		assert.False(t, returned)
	}
}

func TestAPanicAbandonsTheOtherTasks(t *testing.T) {
	var started atomic.Int32
	assert.Panics(t, func() { Tasks(3, 1000, func(_, _ int) { started.Add(1); panic("boom") }) })
	assert.LessOrEqual(t, started.Load(), int32(3))
}
