package merge

import (
	"context"

	cpumerge "github.com/ptxsort/ptxsort/internal/cpu/merge"
	"github.com/ptxsort/ptxsort/internal/engine"
)

func onCPU[T any](ctx context.Context, r *request, order cpumerge.Order[T]) (err error) {
	dst, runs := elements[T](r.keys())
	var origins []int
	switch values := len(r.columns) > 1; {
	case r.sorting && values:
		origins, err = cpumerge.SortOrigins(ctx, dst, order)
	case r.sorting:
		err = cpumerge.Sort(ctx, dst, order)
	case values:
		origins, err = cpumerge.MergeOrigins(ctx, dst, runs, order)
	default:
		err = cpumerge.Merge(ctx, dst, runs, order)
	}
	if err != nil {
		return err
	}
	for _, c := range r.columns[1:] {
		c.gather(c, origins)
	}
	return nil
}

// gather moves a column of V to where its keys went.
func gather[V any](c column, origins []int) {
	dst, runs := elements[V](c)
	if len(runs) == 0 {
		runs = [][]V{dst}
	}
	cpumerge.Gather(dst, runs, origins)
}

func elements[T any](c column) (dst []T, runs [][]T) {
	for _, run := range c.runs {
		runs = append(runs, engine.Elements[T](run))
	}
	return engine.Elements[T](c.dst), runs
}
