package radix

import (
	"bytes"
	"context"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/columns"
	cpumerge "github.com/ptxsort/ptxsort/internal/cpu/merge"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// sortAtOnce sorts rows that are few, or in order already, in less time than it takes to
// set up their columns. It reports whether it did, and otherwise soon gives up, with the
// rows as they were.
func sortAtOnce[E any](ctx context.Context, rows []E, parts []part[E], descending bool) bool {
	n := len(rows)
	if n > columns.MaxFew {
		return inOrder(ctx, rows, parts, descending)
	}
	few := columns.NewFew(n)
	defer few.Release()
	if few.Start(n, true); !arrange(few, rows, parts, descending) || ctx.Err() != nil {
		return false
	}
	for first := 0; few.Moved && first < n; first++ { // follow each cycle of the permutation
		held, at := rows[first], first
		for from := few.Rows[at]; from != first; from = few.Rows[at] {
			rows[at], few.Rows[at], at = rows[from], at, from
		}
		rows[at], few.Rows[at] = held, at
	}
	return true
}

// arrange takes a Few that has started through the parts, and reports whether it went on to the end.
func arrange[E any](few *columns.Few, rows []E, parts []part[E], descending bool) bool {
	for i := range parts {
		switch lo, hi := few.Open(); {
		case hi-lo < 2:
			return !few.GaveUp
		case parts[i].text != nil:
			parts[i].text.Read(few.Strings[lo:hi], rows, few.Rows[lo:hi])
			few.ByStrings(parts[i].descending != descending, i == len(parts)-1)
		default:
			parts[i].number(few.Bits[lo:hi], rows, few.Rows[lo:hi])
			few.ByBits(&parts[i].field, parts[i].descending != descending, i == len(parts)-1)
		}
	}
	return !few.GaveUp
}

// batchRows is how many rows inOrder looks at together.
const batchRows = 256

// inOrder reports whether the rows are, unless ctx is done.
func inOrder[E any](ctx context.Context, rows []E, parts []part[E], descending bool) bool {
	const grain = 1 << 14 // the fewest rows that repay another core
	if len(rows) < 3*grain {
		return inOrderHere(ctx, rows, parts, descending)
	} else if !inOrderHere(ctx, rows[:batchRows], parts, descending) {
		return false
	}
	var disordered atomic.Bool
	shared, tasks := append([]part[E](nil), parts...), len(rows)/grain // a copy, so that a small call's stay on its stack
	parallel.Tasks(parallel.Workers(len(rows), grain), tasks, func(_, task int) {
		lo, hi := parallel.Part(len(rows)-1, tasks, task)
		if !disordered.Load() && !inOrderHere(ctx, rows[lo:hi+1], shared, descending) {
			disordered.Store(true)
		}
	})
	return !disordered.Load()
}

// inOrderHere looks at batches of rows that overlap by one.
func inOrderHere[E any](ctx context.Context, rows []E, parts []part[E], descending bool) bool {
	few := columns.NewFew(batchRows)
	defer few.Release()
	for lo := 0; lo < len(rows)-1; lo += batchRows - 1 {
		batch := rows[lo:min(lo+batchRows, len(rows))]
		if few.Start(len(batch), false); !arrange(few, batch, parts, descending) || ctx.Err() != nil {
			return false
		}
	}
	return true
}

// compareStrings sorts strings by comparisons, if they are very few, or else not many and
// begin nearly in order. It reports whether it did.
func compareStrings[K ~string | ~[]byte](keys []K, descending bool) bool {
	const veryFew = 12
	if len(keys) > columns.MaxFew {
		return false
	}
	for i, descents := 1, 0; i < veryFew && len(keys) > veryFew; i++ {
		if a, b := asString(&keys[i-1]), asString(&keys[i]); descending && a < b || !descending && b < a {
			if descents++; descents > 1 {
				return false
			}
		}
	}
	if data := unsafe.Pointer(unsafe.SliceData(keys)); unsafe.Sizeof(keys[0]) == unsafe.Sizeof("") {
		cpumerge.SortFew(unsafe.Slice((*string)(data), len(keys)), strings.Compare, descending)
	} else {
		cpumerge.SortFew(unsafe.Slice((*[]byte)(data), len(keys)), bytes.Compare, descending)
	}
	return true
}
