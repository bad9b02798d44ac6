package sorted

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	cpusorted "github.com/ptxsort/ptxsort/internal/cpu/sorted"
	"github.com/ptxsort/ptxsort/internal/engine"
	gpusorted "github.com/ptxsort/ptxsort/internal/gpu/sorted"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Unique returns the first key of each group of equal keys. It leaves the keys as they are.
func Unique[K Number](ctx context.Context, keys []K, options ...Option) ([]K, error) {
	if s := new(shortcut[K]); s.begin(ctx, &grouping, len(keys), options) {
		distinct, _ := s.Groups(keys, false)
		return distinct, s.End(ctx, "sorted.Unique", len(keys))
	}
	var distinct []K
	return returned(&distinct, run(ctx, beginGroups("sorted.Unique", op.New(&distinct, len(keys)), newCount(), op.Slice(keys)), options))
}

// UniqueBuffer is [Unique] for buffers. It sets count[0] to the number of distinct keys.
func UniqueBuffer[K Number](ctx context.Context, distinct *module.Buffer[K], count *module.Buffer[int], keys *module.Buffer[K], options ...Option) error {
	return run(ctx, beginGroups("sorted.UniqueBuffer", op.Buffer(distinct), op.Buffer(count), op.Buffer(keys)), options)
}

// Groups is [Unique] with offsets: group i is the keys from offsets[i] up to offsets[i+1].
// [Sum], radix.Segments and radix.TopKSegments take them as they are.
func Groups[K Number](ctx context.Context, keys []K, options ...Option) (distinct []K, offsets []int, err error) {
	if s := new(shortcut[K]); s.begin(ctx, &grouping, len(keys), options) {
		distinct, offsets := s.Groups(keys, true)
		return distinct, offsets, s.End(ctx, "sorted.Groups", len(keys))
	}
	return groupSlice(ctx, keys, options)
}

// groupSlice is apart from Groups, because op.New moves its results to the heap.
func groupSlice[K Number](ctx context.Context, keys []K, options []Option) (distinct []K, offsets []int, err error) {
	c := beginGroups("sorted.Groups", op.New(&distinct, len(keys)), newCount(), op.Slice(keys))
	c.ResultOffsets = op.Out("offsets", op.New(&offsets, len(keys)+1))
	if err := run(ctx, c, options); err != nil {
		return nil, nil, err
	}
	return distinct, offsets, nil
}

// GroupsBuffer is [Groups] for buffers. It sets count[0] to the number of groups. offsets
// needs room for one more, and O must be able to hold the number of keys.
//
// The offsets that are left over all equal the last one. So the whole buffer cuts the keys
// into their groups, and then into empty segments.
func GroupsBuffer[O Integer, K Number](ctx context.Context, distinct *module.Buffer[K], offsets *module.Buffer[O], count *module.Buffer[int], keys *module.Buffer[K], options ...Option) error {
	c := beginGroups("sorted.GroupsBuffer", op.Buffer(distinct), op.Buffer(count), op.Buffer(keys))
	c.ResultOffsets = op.Out("offsets", op.Buffer(offsets))
	return run(ctx, c, options)
}

var grouping = op.Operation{
	Options: oneInput,
	Check: func(a *call.Args) error {
		switch offsets := &a.ResultOffsets; {
		case !offsets.Given():
			return nil
		case offsets.Len == 0:
			return engine.Invalidf("too little room: offsets is empty, and needs one more element than there are groups")
		default:
			return checkHolds(offsets, a.Keys.Len)
		}
	},
	Threshold:     gpusorted.Never,
	Plan:          op.Planner(gpusorted.NewGroupsPlan),
	OversizeOnCPU: true,
	CPU:           cpusorted.Groups,
}

func beginGroups(name string, distinct, count, keys call.Operand) *op.Call {
	c := begin(&grouping, name, "keys", keys)
	c.Result, c.Count = op.Out("distinct", distinct), op.Out("count", count)
	return c
}

// Until returns how many of the first keys are in order: the position of the first that
// goes before its predecessor, or len(keys) if they are all sorted.
func Until[K Number](ctx context.Context, keys []K, options ...Option) (int, error) {
	if s := new(shortcut[K]); s.begin(ctx, &checking, len(keys), options) {
		return s.Until(keys), s.End(ctx, "sorted.Until", len(keys))
	}
	count := []int{0}
	if err := until(ctx, "sorted.Until", op.Slice(count), op.Slice(keys), options); err != nil {
		return 0, err
	}
	return count[0], nil
}

// UntilBuffer is [Until] for a buffer. It sets count[0] to the answer.
func UntilBuffer[K Number](ctx context.Context, count *module.Buffer[int], keys *module.Buffer[K], options ...Option) error {
	return until(ctx, "sorted.UntilBuffer", op.Buffer(count), op.Buffer(keys), options)
}

var checking = op.Operation{
	Options:       oneInput,
	Threshold:     gpusorted.Never,
	Plan:          op.Planner(gpusorted.NewUntilPlan),
	OversizeOnCPU: true,
	CPU:           cpusorted.Until,
}

func until(ctx context.Context, name string, count, keys call.Operand, options []Option) error {
	c := begin(&checking, name, "keys", keys)
	c.Count = op.Out("count", count)
	return run(ctx, c, options)
}
