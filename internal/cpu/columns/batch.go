package columns

import "sync"

// batchRows is the most rows that a part is asked for at once: enough to hide
// the call and to overlap cache misses, and few enough for the L1 cache.
const batchRows = 256

// A batch is one goroutine's room for reading parts.
type batch struct {
	rows    [batchRows]int
	ranks   [batchRows]uint64
	strings [batchRows]string
	touched byte // keeps the loads of readStrings alive

	groups [3][batchRows / 2]interval // the lists of sortShort
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch() *batch { return batches.Get().(*batch) }

// release lets go of the caller's strings too.
func (b *batch) release() {
	clear(b.strings[:])
	batches.Put(b)
}

// consecutive sets b.rows to n rows from first on, and returns them.
func (b *batch) consecutive(first, n int) []int {
	rows := b.rows[:n]
	for i := range rows {
		rows[i] = first + i
	}
	return rows
}

// readStrings returns c's strings for the first n of b.rows. It loads the first
// two cache lines of each, in a loop so plain that the misses overlap.
func (b *batch) readStrings(c Part, n int) []string {
	const cacheLine = 64
	strings := b.strings[:n]
	c.Strings(strings, b.rows[:n])
	var touched byte
	for _, s := range strings {
		if s != "" {
			touched |= s[0] | s[min(len(s)-1, cacheLine)]
		}
	}
	b.touched = touched
	return strings
}

// flip returns what to XOR c's ranks with, so that they ascend.
func (c Part) flip() uint64 {
	if c.Descending {
		return 1<<64 - 1
	}
	return 0
}
