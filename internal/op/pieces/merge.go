package pieces

import (
	"context"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Merge carries out a merge. The output is cut into equal parts, each of which is the
// merge of one stretch of every run. So a row crosses the bus once each way.
func Merge(ctx context.Context, d Device, a *call.Args) error {
	pieces, err := count(d, a, func(length int) call.Args {
		piece, runs := rows(a, 0, length), make([]engine.Array, min(len(a.Keys.Runs), length))
		for i := range runs {
			lo, hi := parallel.Part(length, len(runs), i)
			runs[i].Len = hi - lo
		}
		for o := range piece.Columns {
			o.Runs = runs
		}
		return piece
	})
	if err != nil {
		return err
	}
	return mergeParts(ctx, a, pieces, func(piece *call.Args) task { return counted(d, piece, 2*piece.Keys.Len) })
}

// mergeParts cuts the merge a into so many smaller ones, and runs the task of each.
func mergeParts(ctx context.Context, a *call.Args, parts int, taskOf func(*call.Args) task) error {
	return runAll(ctx, func(yield func(task) bool) {
		from := make([]int, len(a.Keys.Runs))
		for i := range parts {
			lo, hi := parallel.Part(a.Keys.Len, parts, i)
			piece, to := rows(a, lo, hi), Cut(a, from, hi-lo)
			for o := range piece.Columns {
				o.Runs = slices.Clone(o.Runs)
				for r, run := range o.Runs {
					o.Runs[r] = run.Slice(from[r], to[r], o.Size)
				}
			}
			if from = to; !yield(taskOf(&piece)) {
				return
			}
		}
	})
}
