package arrowsort

import (
	"context"
	"math"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// Option changes how one call sorts. None may be given twice. The zero Option
// changes nothing.
type Option struct {
	kind   op.Kind
	engine *module.Engine
	limit  int
}

// On runs the call on e.
func On(e *module.Engine) Option {
	return Option{kind: op.On, engine: e}
}

// Limit has the call return only the first k rows of the sorted order, or all if
// there are fewer. A negative k is an error.
func Limit(k int) Option { return Option{kind: op.Limit, limit: k} }

// settings is what the options of a call come to.
type settings struct {
	on    radix.Option
	limit int
}

func (s settings) sort(ctx context.Context, keys []uint64) error { return radix.Sort(ctx, keys, s.on) }

func resolve(options []Option) (settings, error) {
	s := settings{limit: math.MaxInt}
	var given op.Kind
	for _, o := range options {
		if err := given.Add(o.kind, o.kind == op.On && o.engine == nil); err != nil {
			return s, err
		}
		switch o.kind {
		case op.On:
			s.on = radix.On(o.engine)
		case op.Limit:
			if s.limit = o.limit; s.limit < 0 {
				return s, engine.Invalidf("the limit of %d rows is negative", s.limit)
			}
		}
	}
	return s, nil
}
