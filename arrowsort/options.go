package arrowsort

import (
	"context"
	"math"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// Option changes how one call sorts. None may be given twice. The zero Option
// changes nothing.
type Option struct {
	name   string
	engine *module.Engine
	limit  int
}

// On runs the call on e.
func On(e *module.Engine) Option { return Option{name: "On", engine: e} }

// Limit has the call return only the first k rows of the sorted order, or all if
// there are fewer. A negative k is an error.
func Limit(k int) Option { return Option{name: "Limit", limit: k} }

// settings is what the options of a call come to.
type settings struct {
	on    radix.Option
	limit int
}

func (s settings) sort(ctx context.Context, keys []uint64) error { return radix.Sort(ctx, keys, s.on) }

func resolve(options []Option) (settings, error) {
	s, seen := settings{limit: math.MaxInt}, map[string]bool{}
	for _, o := range options {
		if seen[o.name] {
			return s, engine.Invalidf("option %s is given twice", o.name)
		}
		seen[o.name] = o.name != ""
		switch o.name {
		case "On":
			if o.engine == nil {
				return s, engine.Invalidf("the argument of option On is nil")
			}
			s.on = radix.On(o.engine)
		case "Limit":
			if s.limit = o.limit; s.limit < 0 {
				return s, engine.Invalidf("the limit of %d rows is negative", s.limit)
			}
		}
	}
	return s, nil
}
