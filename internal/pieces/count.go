package pieces

import (
	"fmt"
	"sort"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// most is the most pieces. The work of finding the slabs grows with their square.
const most = 1024

// Count returns the fewest pieces of which e's device holds as many as are sorted
// at once. scratch says what a part of so many rows needs besides its arrays.
func (s Sort) Count(e *engine.Engine, scratch func(rows int) (bytes int, err error)) (int, error) {
	capacity, err := e.Capacity()
	if err != nil {
		return 0, err
	}
	room := capacity / 10 * 9 / AtOnce // the pool and the driver round sizes up
	rowBytes := 0
	for _, a := range s.Arrays {
		rowBytes += a.Size
	}
	limit := min(s.N, most)
	count := 1 + sort.Search(limit, func(i int) bool {
		rows := (s.N + i) / (1 + i)
		bytes, failure := scratch(rows)
		if failure != nil {
			err = failure
			return true
		}
		return rows*rowBytes+bytes <= room
	})
	if err == nil && count > limit {
		err = fmt.Errorf("%w: %d bytes on the device are too few to sort %d bytes, even in %d pieces", engine.ErrOutOfMemory, capacity, s.N*rowBytes, limit)
	}
	return count, err
}
