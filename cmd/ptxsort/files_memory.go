package main

import (
	"os"
	"runtime/debug"

	"github.com/ptxsort/ptxsort/internal/budget"
)

// Of the resident memory, the program's code takes a part that Go does not count.
// The collector aims a little below the rest, and a quarter of that is for garbage.
const codeBytes, leastMemory = 64 << 20, 128 << 20

func live(resident int) int { return (resident - codeBytes) / 10 * 7 }
func resident(live int) int { return max(leastMemory, (live/7+1)*10+codeBytes) }

// gcPercent is low, because batches have few pointers: collecting them costs less
// than faulting in fresh pages.
const gcPercent = 30

// limitMemory has the collector keep to a limit, if there is one. It returns how to undo that.
func limitMemory(resident int) func() {
	limit, percent := debug.SetMemoryLimit(-1), debug.SetGCPercent(gcPercent)
	if resident > 0 {
		debug.SetMemoryLimit(min(limit, int64(resident-codeBytes)/20*19))
	}
	return func() {
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(percent)
	}
}

// expectedBytes guesses how far the heap will grow.
func expectedBytes(inputs []string) (bytes int) {
	const expansion = 4 // of compressed rows, with the scratch of a sort
	for _, name := range inputs {
		if info, err := os.Stat(name); err == nil {
			bytes += expansion * int(info.Size())
		}
	}
	return min(bytes, budget.Default())
}
