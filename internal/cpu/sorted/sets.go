package cpusorted

import (
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Combine writes what the call's SetRule keeps of two multisets, with any values.
func Combine(ctx context.Context, a *call.Args) error {
	return instanceFor(a.Order).combine(ctx, a)
}

func (o order[W, F]) combine(ctx context.Context, args *call.Args) error {
	a, b, rule := call.Elements[W](args.Keys.Array), call.Elements[W](args.Other.Array), args.SetRule
	s := share(len(a)+len(b), mergeGrain)
	defer s.Close()
	splits := splitInputs(a, b, o, s.parts)
	begins, err := s.count(ctx, args, func(part int) int {
		from, to := splits[part], splits[part+1]
		return rule.Length(to.a-from.a, to.b-from.b, countPairs(a[from.a:to.a], b[from.b:to.b], o))
	})
	if err != nil {
		return err
	}

	columns := []column{{&args.Result, [2]engine.Array{args.Keys.Array, args.Other.Array}}}
	for i := range args.Values {
		v := &args.Values[i]
		columns = append(columns, column{v, [2]engine.Array{v.Runs[0], v.Runs[len(v.Runs)-1]}})
	}
	kept := uint(bit(rule.OnlyA)<<takesA | bit(rule.OnlyB)<<takesB | bit(rule.Paired)<<(takesA|takesB))
	return s.each(ctx, func(part int) {
		var sources [mixedSteps]source
		at, next, end := begins[part], splits[part], splits[part+1]
		// takeEven takes n steps of one kind.
		takeEven := func(kind, n int) {
			if input := bit(kind == takesB); kept>>kind&1 != 0 {
				first := [...]int{next.a, next.b}[input]
				for i := range columns {
					columns[i].copy(at, input, first, first+n)
				}
				at += n
			}
			next = split{next.a + n*(kind&takesA), next.b + n*(kind/takesB)}
		}
		for next.a < end.a && next.b < end.b {
			if kind, n := evenSteps(a[next.a:end.a], b[next.b:end.b], o); n > 0 {
				takeEven(kind, n)
				continue
			}
			var n int
			n, next = walk(&sources, a[:end.a], b[:end.b], next, kept, o)
			for i := range columns {
				columns[i].gather(at, sources[:n])
			}
			at += n
		}
		takeEven(takesA, end.a-next.a)
		takeEven(takesB, end.b-next.b)
	})
}

// countPairs takes the same steps as the pass that writes, even if the keys are not sorted.
func countPairs[W keybits.Word, F floatness](a, b []W, o order[W, F]) (pairs int) {
	for len(a) > 0 && len(b) > 0 {
		if kind, n := evenSteps(a, b, o); n > 0 {
			a, b, pairs = a[n*(kind&takesA):], b[n*(kind/takesB):], pairs+n*bit(kind == takesA|takesB)
			continue
		}
		var i, j, steps uint
		for ; steps < mixedSteps && i < uint(len(a)) && j < uint(len(b)); steps++ {
			x, y := o.rank(a[i]), o.rank(b[j])
			i, j = i+uint(bit(x <= y)), j+uint(bit(y <= x))
		}
		a, b, pairs = a[i:], b[j:], pairs+int(i+j-steps)
	}
	return pairs
}

// mixedSteps is how many steps are taken one by one, before looking for even ones again.
const mixedSteps = 128

// evenSteps looks ahead for many steps of one kind, such as long runs and inputs that
// hardly overlap make. It returns how many it has found, which is often none.
func evenSteps[W keybits.Word, F floatness](a, b []W, o order[W, F]) (kind, n int) {
	const least = 32
	x, y := o.rank(a[0]), o.rank(b[0])
	kind = takesA*bit(x <= y) + takesB*bit(y <= x)
	for next := least; ; n, next = next, 2*next {
		switch {
		case kind == takesA && next <= len(a) && o.rank(a[next-1]) < y:
		case kind == takesB && next <= len(b) && o.rank(b[next-1]) < x:
		case x == y && next <= min(len(a), len(b)) && o.rank(a[next-1]) == x && o.rank(b[next-1]) == x:
		default:
			return kind, n
		}
	}
}

// A step takes a key of a, a key of b, or both.
const takesA, takesB = 1, 2

// A source is twice an element's position, plus 1 if that is in b.
type source uint

// walk takes up to mixedSteps steps, with no branch that the keys decide, and lists the
// sources of their results. Bit s of kept says whether a step of kind s has one.
func walk[W keybits.Word, F floatness](sources *[mixedSteps]source, a, b []W, from split, kept uint, o order[W, F]) (int, split) {
	i, j, n := uint(from.a), uint(from.b), uint(0)
	for steps := mixedSteps; steps > 0 && i < uint(len(a)) && j < uint(len(b)); steps-- {
		x, y := o.rank(a[i]), o.rank(b[j])
		inA, inB := uint(bit(x <= y)), uint(bit(y <= x))
		sources[n%mixedSteps] = source(2*i&-inA | (2*j+1)&(inA-1))
		n += kept >> ((takesA*inA + takesB*inB) % 4) & 1
		i, j = i+inA, j+inB
	}
	return int(n), split{int(i), int(j)}
}

// A column is an array of the result, with those that its elements come from.
type column struct {
	to   *call.Operand
	from [2]engine.Array
}

// copy copies the elements of one input from lo up to hi.
func (c *column) copy(at, input, lo, hi int) { c.to.CopyRange(c.to, at, &c.from[input], lo, hi) }

// gather moves machine words as such, and any other element by its own type.
func (c *column) gather(at int, sources []source) {
	switch size := c.to.Size * bit(!c.to.Pointers); size {
	case 1:
		gatherAs[[1]byte](c, at, sources)
	case 2:
		gatherAs[[2]byte](c, at, sources)
	case 4:
		gatherAs[[4]byte](c, at, sources)
	case 8:
		gatherAs[[8]byte](c, at, sources)
	default:
		for i, s := range sources {
			c.copy(at+i, int(s%2), int(s/2), int(s/2+1))
		}
	}
}

func gatherAs[T any](c *column, at int, sources []source) {
	to, from := call.Elements[T](c.to.Array)[at:][:len(sources)], [2]unsafe.Pointer{c.from[0].Host, c.from[1].Host}
	for i, s := range sources {
		to[i] = *(*T)(unsafe.Add(from[s%2], uintptr(s/2)*unsafe.Sizeof(to[0])))
	}
}
