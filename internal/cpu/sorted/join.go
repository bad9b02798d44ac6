package cpusorted

import (
	"context"
	"math"
	"math/bits"
	"sort"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Join writes the positions of each pair of equal keys to the Index and the Result.
func Join(ctx context.Context, a *call.Args) error {
	return instanceFor(a.Order).join(ctx, a)
}

// A match is a run of equal keys in each input. Each of its rows pairs with each column.
type match struct {
	begin         split
	rows, columns int
}

// pairs saturates.
func (m match) pairs() int {
	if high, low := bits.Mul(uint(m.rows), uint(m.columns)); high == 0 && low <= math.MaxInt {
		return int(low)
	}
	return math.MaxInt
}

// join counts the pairs by parts of the inputs, and writes them by equal parts of the
// result, however skewed the keys are.
func (o order[W, F]) join(ctx context.Context, args *call.Args) error {
	a, b := call.Elements[W](args.Keys.Array), call.Elements[W](args.Other.Array)
	counting := share(len(a)+len(b), mergeGrain)
	defer counting.Close()
	splits := splitInputs(a, b, o, counting.parts)
	matchesOf := func(part int) matcher[W, F] {
		m := matcher[W, F]{a: a[:splits[part+1].a], b: b, order: o, next: split{a: splits[part].a}}
		if m.next.a < len(m.a) {
			first := o.rank(a[m.next.a])
			m.next.b = sort.Search(len(b), func(j int) bool { return o.rank(b[j]) >= first })
		}
		return m
	}
	begins, err := counting.count(ctx, args, func(part int) (n int) {
		for matches := matchesOf(part); matches.advance(); {
			n = addSaturating(n, matches.pairs())
		}
		return n
	})
	if err != nil {
		return err
	}

	// A task is a part of the inputs, or a share of a part with many pairs.
	type task struct{ part, lo, hi int }
	total := begins[counting.parts]
	writing := counting
	if total > len(a)+len(b) {
		writing = share(total, mergeGrain)
		defer writing.Close()
	}
	most := max(2*total/writing.parts, 1)
	var tasks []task
	for part := range counting.parts {
		for lo := begins[part]; lo < begins[part+1]; lo += most {
			tasks = append(tasks, task{part, lo, min(lo+most, begins[part+1])})
		}
	}
	return sharing{writing.Team, len(tasks)}.each(ctx, func(i int) {
		t := tasks[i]
		w := pairWriter{args: args, at: t.lo}
		for matches, at := matchesOf(t.part), begins[t.part]; at < t.hi && matches.advance(); at += matches.rows * matches.columns {
			w.write(matches.match, max(t.lo-at, 0), min(t.hi-at, matches.rows*matches.columns))
		}
		w.flush()
	})
}

// A matcher finds one match after another.
type matcher[W keybits.Word, F floatness] struct {
	match
	a, b  []W
	order order[W, F]
	next  split
}

func (m *matcher[W, F]) advance() bool {
	a, b, o := m.a, m.b, m.order
	for i, j := uint(m.next.a), uint(m.next.b); i < uint(len(a)) && j < uint(len(b)); {
		x, y := o.rank(a[i]), o.rank(b[j])
		if x == y {
			m.match = match{split{int(i), int(j)}, runLength(a[i:], o), runLength(b[j:], o)}
			m.next = split{int(i) + m.rows, int(j) + m.columns}
			return true
		}
		less := uint(bit(x < y))
		i, j = i+less, j+1-less
	}
	return false
}

// runLength counts the keys that equal the first. A short run takes no branch that the
// keys decide, and a long one is galloped over.
func runLength[W keybits.Word, F floatness](keys []W, o order[W, F]) int {
	rank := o.rank(keys[0])
	if len(keys) > 4 && o.rank(keys[4]) != rank {
		return 1 + bit(o.rank(keys[1]) == rank) + bit(o.rank(keys[2]) == rank) + bit(o.rank(keys[3]) == rank)
	}
	n := 1
	for 2*n <= len(keys) && o.rank(keys[2*n-1]) == rank {
		n *= 2
	}
	return n + sort.Search(min(n, len(keys)-n), func(i int) bool { return o.rank(keys[n+i]) != rank })
}

// A pairWriter writes pairs in batches, because the results' type is not known.
type pairWriter struct {
	args        *call.Args
	at, n       int
	left, right [batch]int
}

// write writes a match's pairs from lo up to hi.
func (w *pairWriter) write(m match, lo, hi int) {
	row, column := 0, 0
	if lo > 0 {
		row, column = lo/m.columns, lo%m.columns
	}
	for ; lo < hi; lo++ {
		if w.n == batch {
			w.flush()
		}
		w.left[w.n], w.right[w.n] = m.begin.a+row, m.begin.b+column
		w.n++
		wraps := bit(column+1 == m.columns)
		row, column = row+wraps, (column+1)&(wraps-1)
	}
}

func (w *pairWriter) flush() {
	store(&w.args.Index, w.at, 0, w.left[:w.n])
	store(&w.args.Result, w.at, 0, w.right[:w.n])
	w.at, w.n = w.at+w.n, 0
}
