package arrowsort

import (
	"math"
	"slices"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes how one call sorts. None may be given twice. The zero Option
// changes nothing.
type Option struct {
	kind   op.Kind
	engine *module.Engine
	limit  int // in rows or bytes
	dir    string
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
// offsets[i+1]. A [Limit] may cut the last group short. It is an error on a stream.
func Groups(offsets *[]int) Option { return Option{kind: op.Groups, groups: offsets} }

// MemoryLimit bounds the bytes that [SortStream] or [MergeStreams] keeps alive on
// the host. By default that is a quarter of what the process may use.
func MemoryLimit(bytes int) Option { return Option{kind: op.MemoryLimit, limit: bytes} }

// SpillDir has [SortStream] spill to that folder, rather than to [os.TempDir].
func SpillDir(dir string) Option { return Option{kind: op.SpillDir, dir: dir} }

// settings is what the options of a call come to.
type settings struct {
	name   string // of the public function, for errors and observers
	engine *module.Engine
	groups *[]int
	limit  int
	memory int
	dir    string
}

const noLimit = math.MaxInt

// resolve refuses all options but On, Limit and those that apply.
func resolve(name string, options []Option, apply ...op.Kind) (settings, error) {
	s := settings{name: name, limit: noLimit}
	var given op.Kind
	for _, o := range options {
		if err := given.Add(o.kind, o.kind == op.On && o.engine == nil || o.kind == op.Groups && o.groups == nil); err != nil {
			return s, err
		}
		if o.kind&^(op.On|op.Limit) != 0 && !slices.Contains(apply, o.kind) {
			return s, engine.Invalidf("option %s does not apply", o.kind)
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
		case op.MemoryLimit:
			if s.memory = o.limit; s.memory <= 0 {
				return s, engine.Invalidf("the memory limit of %d bytes is not positive", s.memory)
			}
		case op.SpillDir:
			s.dir = o.dir
		}
	}
	return s, nil
}
