package arrowsort

import (
	"math"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes how one call sorts. None may be given twice. The zero Option
// changes nothing.
type Option struct {
	kind   op.Kind
	engine *module.Engine
	limit  int
	groups *[]int
}

// On runs the call on e.
func On(e *module.Engine) Option {
	return Option{kind: op.On, engine: e}
}

// Limit has the call return only the first k rows of the sorted order, or all if
// there are fewer. A negative k is an error.
func Limit(k int) Option { return Option{kind: op.Limit, limit: k} }

// Groups has the call also say which of its sorted rows tie in every key. It sets
// *offsets to a new slice: group i is the rows of the result from offsets[i] up to
// offsets[i+1]. A [Limit] may cut the last group short.
func Groups(offsets *[]int) Option { return Option{kind: op.Groups, groups: offsets} }

// settings is what the options of a call come to.
type settings struct {
	engine *module.Engine
	groups *[]int
	limit  int
}

func resolve(options []Option) (settings, error) {
	s := settings{limit: math.MaxInt}
	var given op.Kind
	for _, o := range options {
		if err := given.Add(o.kind, o.kind == op.On && o.engine == nil || o.kind == op.Groups && o.groups == nil); err != nil {
			return s, err
		}
		switch o.kind {
		case op.On:
			s.engine = o.engine
		case op.Groups:
			s.groups = o.groups
		case op.Limit:
			if s.limit = o.limit; s.limit < 0 {
				return s, engine.Invalidf("the limit of %d rows is negative", s.limit)
			}
		}
	}
	return s, nil
}
