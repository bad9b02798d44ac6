package arrowsort

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// blockRows is the rows of one task. It is a multiple of 8, so that no two tasks
// write to one byte of a bitmap.
const blockRows = 1 << 14

func blockCount(rows int) int { return (rows + blockRows - 1) / blockRows }

// eachBlock calls work on all cores, for each block [lo, hi) of [0, rows). After
// an error, some may have been left out.
func eachBlock(ctx context.Context, rows int, work func(lo, hi int)) error {
	parallel.Tasks(parallel.Workers(rows, blockRows), blockCount(rows), func(_, block int) {
		if ctx.Err() == nil {
			work(block*blockRows, min(rows, (block+1)*blockRows))
		}
	})
	return ctx.Err()
}
