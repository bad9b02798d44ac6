package scratch

import (
	"runtime"
	"runtime/debug"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
)

func TestLargeScratchIsReusedAndThenFreed(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	idle := func() weak.Pointer[Memory] {
		_, first := Get[uint64](largeWords)
		_, second := Get[uint64](largeWords)
		assert.NotSame(t, first, second)
		released := make(chan struct{})
		go func() { first.Release(); close(released) }()
		<-released
		_, again := Get[uint64](largeWords)
		assert.Same(t, first, again)
		again.Release()
		return weak.Make(again)
	}()
	for range 3 {
		runtime.GC()
	}
	assert.Nil(t, idle.Value())
}

func TestScratchWithPointersIsReusedButKeepsNothingAlive(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	first, memory := Of[*[64]byte](largeWords+1, true)
	first[0] = new([64]byte)
	stale := weak.Make(first[0])
	memory.Release()
	second, memory := Of[*[64]byte](largeWords, true)
	assert.True(t, &first[0] == &second[0] && len(second) == largeWords)
	memory.Release()
	runtime.GC()
	assert.Nil(t, stale.Value())
}
