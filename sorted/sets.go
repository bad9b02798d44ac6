package sorted

import (
	"context"
	"math"

	"github.com/ptxsort/ptxsort/internal/call"
	cpusorted "github.com/ptxsort/ptxsort/internal/cpu/sorted"
	"github.com/ptxsort/ptxsort/internal/engine"
	gpusorted "github.com/ptxsort/ptxsort/internal/gpu/sorted"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Intersection returns the keys that are in both a and b. These are multisets: of a key
// that is m times in a and n times in b, the result has a's first min(m, n).
//
// Like the other operations on sets, it returns sorted keys, and takes [Values].
func Intersection[K Number](ctx context.Context, a, b []K, options ...Option) ([]K, error) {
	return combineSlices(ctx, "sorted.Intersection", intersection, a, b, options)
}

// Union returns the keys that are in a or in b. Of a key that is m times in a and n times
// in b, the result has all of a's, and then b's last max(n−m, 0).
func Union[K Number](ctx context.Context, a, b []K, options ...Option) ([]K, error) {
	return combineSlices(ctx, "sorted.Union", union, a, b, options)
}

// Difference returns the keys of a that are not in b. Of a key that is m times in a and n
// times in b, the result has a's last max(m−n, 0).
func Difference[K Number](ctx context.Context, a, b []K, options ...Option) ([]K, error) {
	return combineSlices(ctx, "sorted.Difference", difference, a, b, options)
}

// SymmetricDifference returns the keys that are in only one of a and b. Of a key that is m
// times in a and n times in b, the result has a's last m−n, or b's last n−m.
func SymmetricDifference[K Number](ctx context.Context, a, b []K, options ...Option) ([]K, error) {
	return combineSlices(ctx, "sorted.SymmetricDifference", symmetricDifference, a, b, options)
}

// IntersectionBuffer is [Intersection] for buffers. It sets count[0] to the result's
// length, which is at most that of the shorter input.
func IntersectionBuffer[K Number](ctx context.Context, dst *module.Buffer[K], count *module.Buffer[int], a, b *module.Buffer[K], options ...Option) error {
	return combine(ctx, "sorted.IntersectionBuffer", intersection, op.Buffer(dst), op.Buffer(count), op.Buffer(a), op.Buffer(b), options)
}

// UnionBuffer is [Union] for buffers. It sets count[0] to the result's length, which is at
// most that of both inputs.
func UnionBuffer[K Number](ctx context.Context, dst *module.Buffer[K], count *module.Buffer[int], a, b *module.Buffer[K], options ...Option) error {
	return combine(ctx, "sorted.UnionBuffer", union, op.Buffer(dst), op.Buffer(count), op.Buffer(a), op.Buffer(b), options)
}

// DifferenceBuffer is [Difference] for buffers. It sets count[0] to the result's length,
// which is at most that of a.
func DifferenceBuffer[K Number](ctx context.Context, dst *module.Buffer[K], count *module.Buffer[int], a, b *module.Buffer[K], options ...Option) error {
	return combine(ctx, "sorted.DifferenceBuffer", difference, op.Buffer(dst), op.Buffer(count), op.Buffer(a), op.Buffer(b), options)
}

// SymmetricDifferenceBuffer is [SymmetricDifference] for buffers. It sets count[0] to the
// result's length, which is at most that of both inputs.
func SymmetricDifferenceBuffer[K Number](ctx context.Context, dst *module.Buffer[K], count *module.Buffer[int], a, b *module.Buffer[K], options ...Option) error {
	return combine(ctx, "sorted.SymmetricDifferenceBuffer", symmetricDifference, op.Buffer(dst), op.Buffer(count), op.Buffer(a), op.Buffer(b), options)
}

var (
	intersection        = call.SetRule{Paired: true}
	union               = call.SetRule{Paired: true, OnlyA: true, OnlyB: true}
	difference          = call.SetRule{OnlyA: true}
	symmetricDifference = call.SetRule{OnlyA: true, OnlyB: true}
)

var combining = op.Operation{
	Options:       twoInputs | op.Values,
	Check:         checkValues,
	Threshold:     gpusorted.MergeThreshold,
	Saving:        gpusorted.MergeSaving,
	Plan:          op.Planner(gpusorted.NewSetsPlan),
	OversizeOnCPU: true,
	CPU:           cpusorted.Combine,
}

func combineSlices[K Number](ctx context.Context, name string, rule call.SetRule, a, b []K, options []Option) ([]K, error) {
	if s := new(shortcut[K]); s.begin(ctx, &combining, len(a)+len(b), options) {
		return s.Combine(rule, a, b), s.End(ctx, name, len(a)+len(b))
	}
	var dst []K
	return returned(&dst, combine(ctx, name, rule, op.New(&dst, rule.Most(len(a), len(b))), newCount(), op.Slice(a), op.Slice(b), options))
}

func combine(ctx context.Context, name string, rule call.SetRule, dst, count, a, b call.Operand, options []Option) error {
	c := begin(&combining, name, "a", a)
	c.Other, c.Result, c.Count, c.SetRule = op.In("b", b), op.Out("dst", dst), op.Out("count", count), rule
	return run(ctx, c, options)
}

// checkValues requires a source of values for each input whose keys the result may keep.
func checkValues(a *call.Args) error {
	inputs, whose := []*call.Operand{&a.Keys, &a.Other}, "a's and b's"
	if !a.SetRule.OnlyB {
		inputs, whose = inputs[:1], "a's, since the result has none of b's keys"
	}
	for i := range a.Values {
		v := &a.Values[i]
		if len(v.Runs) != len(inputs) {
			return engine.Invalidf("option Values has %d sources, and needs %d: %s", len(v.Runs), len(inputs), whose)
		}
		if uint64(v.Size) > math.MaxUint32 {
			return engine.Invalidf("an element of %s has 4 GiB or more", v.NameOf(call.Own))
		}
		for run, input := range inputs {
			if v.Runs[run].Len != input.Len {
				return engine.Invalidf("lengths differ: %s has %d elements, and %s has %d", input.Name, input.Len, v.NameOf(run), v.Runs[run].Len)
			}
		}
	}
	return nil
}
