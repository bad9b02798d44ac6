package merge

import (
	"math"
	"strconv"
	"sync"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
)

// A request is one call, without its type parameters.
type request struct {
	op         engine.Op
	sorting    bool // in place: the columns have no runs
	descending bool
	order      deviceOrder
	columns    []column // the keys, then each array of values

	columnRoom [usualColumns]column
	runRoom    [usualRuns]*engine.Buffer
}

// A small merge takes a few microseconds, in which allocations would show. So
// requests are reused, and have room for this much.
const (
	usualColumns = 2
	usualRuns    = 4
)

var requests = sync.Pool{New: func() any { return new(request) }}

func newRequest[T any](op engine.Op, dst *module.Buffer[T], runs []*module.Buffer[T]) *request {
	r := requests.Get().(*request)
	r.op, r.columns = op, append(r.columnRoom[:0], columnOf(dst, runs, r.runRoom[:0]))
	return r
}

func (r *request) release() {
	*r = request{}
	requests.Put(r)
}

// A column is the keys, or one array of values: where they go, and where from.
type column struct {
	dst    *engine.Buffer
	runs   []*engine.Buffer
	gather func(c column, origins []int) // moves values on the host
}

func columnOf[T any](dst *module.Buffer[T], runs []*module.Buffer[T], room []*engine.Buffer) column {
	for _, run := range runs {
		room = append(room, engine.Untyped(run))
	}
	return column{dst: engine.Untyped(dst), runs: room}
}

func (r *request) keys() column { return r.columns[0] }

// checkLengths checks that the columns are whole, and all of one shape.
func (r *request) checkLengths() error {
	keys, total := r.keys(), 0
	for c, column := range r.columns {
		switch {
		case column.dst == nil:
			return r.invalid("%s is nil", r.name(c, output))
		case len(column.runs) != len(keys.runs):
			return r.invalid("option Values has %d sources, and needs %d", len(column.runs), len(keys.runs))
		case column.dst.Len() != keys.dst.Len():
			return r.lengthsDiffer(c, output, keys.dst, column.dst)
		case uint64(column.dst.ElemSize()) > math.MaxUint32:
			return r.invalid("an element of %s has 4 GiB or more", r.name(c, output))
		}
		for i, run := range column.runs {
			if run == nil {
				return r.invalid("%s is nil", r.name(c, i))
			} else if run.Len() != keys.runs[i].Len() {
				return r.lengthsDiffer(c, i, keys.runs[i], run)
			}
		}
	}
	for _, run := range keys.runs {
		total += run.Len()
	}
	if !r.sorting && total != keys.dst.Len() {
		return r.invalid("lengths differ: dst has %d elements, and the inputs together have %d", keys.dst.Len(), total)
	}
	return nil
}

func (r *request) lengthsDiffer(c, run int, keys, values *engine.Buffer) error {
	return r.invalid("lengths differ: %s has %d elements, and %s has %d", r.name(0, run), keys.Len(), r.name(c, run), values.Len())
}

func (r *request) invalid(format string, args ...any) error {
	return engine.Named(r.op.Name, engine.Invalidf(format, args...))
}

// output stands for a column's dst where a run's number is expected.
const output = -1

// name says what errors call one array of column c.
func (r *request) name(c, run int) string {
	name := "dst"
	switch {
	case r.sorting:
		name = "keys"
	case run >= usualRuns:
		name = "input " + strconv.Itoa(run)
	case run != output:
		name = [usualRuns]string{"input 0", "input 1", "input 2", "input 3"}[run]
	}
	if c > 0 {
		return "value array " + strconv.Itoa(c) + " of " + name
	}
	return name
}

// operands appends to list each column's dst, and then its runs.
func (r *request) operands(list []engine.Operand) []engine.Operand {
	written := engine.Write
	if r.sorting {
		written |= engine.Read
	}
	for c, column := range r.columns {
		list = append(list, engine.Operand{Name: r.name(c, output), Buffer: column.dst, Access: written})
		for i, run := range column.runs {
			list = append(list, engine.Operand{Name: r.name(c, i), Buffer: run, Access: engine.Read})
		}
	}
	return list
}

// operand returns the index in operands of one array of column c.
func (r *request) operand(c, run int) int { return c*(1+len(r.keys().runs)) + 1 + run }
