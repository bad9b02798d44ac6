package radix

import (
	"context"
	"errors"

	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	cputopk "github.com/ptxsort/ptxsort/internal/cpu/topk"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/option"
	"github.com/ptxsort/ptxsort/module"
)

// If fewer than one in fewWanted of the keys are wanted, the CPU's work is little
// more than a read. The GPU then needs fewWantedThreshold of them to repay the trip,
// and otherwise as many as for an argsort. That is about so for an H100 and its host.
const (
	fewWanted          = 64
	fewWantedThreshold = 30_000
)

// An extreme is the end of the order that a selection wants.
type extreme bool

const (
	wantLeast    extreme = false
	wantGreatest extreme = true
)

// A selection is one call of the top-k family, without its type parameters. It is
// an argsort that stops after k positions, and fetches their keys.
type selection struct {
	request
	k          int
	indexType  keybits.Order
	top        *engine.Buffer
	topOffsets *engine.Buffer // with offsets
}

// The places of a selection's operands.
const (
	selectionKeys = iota
	selectionTop
	selectionIndex
	selectionOffsets
	selectionTopOffsets
)

func newSelection[I Integer, K Key](name string, want extreme, top *module.Buffer[K], index *module.Buffer[I], keys *module.Buffer[K], k int) selection {
	s := selection{request: newRequest(name, keys), k: k, indexType: keybits.Of[I](), top: engine.Untyped(top)}
	s.index, s.order.Descending = engine.Untyped(index), want == wantGreatest
	return s
}

// mostResults bounds the length of the result, for any k.
func mostResults(n, k, segments int) int {
	if k <= 0 || segments <= 0 {
		return 0
	}
	if k > n/segments {
		return n
	}
	return k * segments
}

func (s *selection) segments() int {
	if s.offsets.given() {
		return max(s.offsets.buffer.Len()-1, 0)
	}
	return 1
}

func (s *selection) mostResults() int { return mostResults(s.keys.Len(), s.k, s.segments()) }

func runSegments[O Integer](ctx context.Context, s *selection, topOffsets, offsets *module.Buffer[O], options []Option) error {
	if offsets == nil {
		return s.invalid("offsets is nil")
	}
	s.offsets, s.topOffsets = offsetsOf(offsets), engine.Untyped(topOffsets)
	return s.run(ctx, options)
}

// run checks the selection, and hands it to the engine.
func (s *selection) run(ctx context.Context, options []Option) error {
	if err := s.check(options); err != nil {
		return err
	}
	n := s.keys.Len()
	s.k = min(s.k, n)
	switch {
	case s.offsets.given(): // even without keys, there are offsets to check and to write
		s.op.N = max(n, 1) * min(s.offsets.buffer.Len(), 1)
	case s.k == 0:
		s.op.N = 0
	}
	if s.order.Lo == s.order.Hi {
		s.order.Lo, s.order.Hi = 0, 0 // all keys tie, and no shift is as wide as a key
	}
	s.op.Threshold = argsortThreshold
	if s.mostResults() < n/fewWanted {
		s.op.Threshold = fewWantedThreshold
	}

	operands := s.operands(make([]engine.Operand, 0, selectionTopOffsets+1))
	s.op.Divisible = engine.AllOnHost(operands)
	err := engine.Run(ctx, s.op, operands, func() error { return s.onHost().Run(ctx) }, s.onGPU)
	if s.op.Divisible && errors.Is(err, engine.ErrTooLarge) {
		return s.inPieces(ctx)
	}
	return err
}

// check applies the options. It leaves nil buffers for the engine to refuse.
func (s *selection) check(options []Option) error {
	for i := range options {
		switch kind := options[i].common.Kind; kind {
		case option.Descending:
			return s.invalid("option Descending does not apply: TopK gives the greatest keys, and BottomK the least")
		case option.Segments:
			return s.invalid("option Segments does not apply: TopKSegments and BottomKSegments take offsets")
		case option.Values, option.Progress:
			return s.invalid("option %s does not apply", kind)
		}
	}
	if _, err := s.apply(options, nil); err != nil {
		return err
	}
	if s.keys == nil || s.top == nil || s.index == nil {
		return nil
	}
	n, room := s.keys.Len(), s.mostResults()
	switch segmented := s.offsets.given(); {
	case s.k < 0:
		return s.invalid("k is %d, which is negative", s.k)
	case !segmented && s.k > n:
		return s.invalid("k is %d, and there are only %d keys", s.k, n)
	case !segmented && (s.top.Len() != s.k || s.index.Len() != s.k):
		return s.invalid("lengths differ: k is %d, the result has %d elements, and index has %d", s.k, s.top.Len(), s.index.Len())
	case min(s.top.Len(), s.index.Len()) < room:
		return s.invalid("the result has %d elements and index has %d, but %d segments with k = %d may fill %d", s.top.Len(), s.index.Len(), s.segments(), s.k, room)
	case s.topOffsets != nil && s.topOffsets.Len() != s.offsets.buffer.Len():
		return s.invalid("lengths differ: there are %d offsets, and the result has room for %d", s.offsets.buffer.Len(), s.topOffsets.Len())
	}
	return s.checkIndexType(s.index, s.indexType)
}

// operands appends the selection's arrays to list, each in its place.
func (s *selection) operands(list []engine.Operand) []engine.Operand {
	results := engine.Write
	if s.offsets.given() {
		results |= engine.Read // their ends may stay as they are
	}
	list = append(list,
		engine.Operand{Name: "keys", Buffer: s.keys, Access: engine.Read},
		engine.Operand{Name: "the result", Buffer: s.top, Access: results},
		engine.Operand{Name: "index", Buffer: s.index, Access: results})
	if s.offsets.given() {
		list = append(list, s.offsets.operand(), engine.Operand{Name: "the result's offsets", Buffer: s.topOffsets, Access: engine.Write})
	}
	return list
}

// onHost requires operands that are not on the device.
func (s *selection) onHost() cputopk.Selection {
	h := cputopk.Selection{
		Keys: s.keys.Pointer(), N: s.keys.Len(), K: s.k, Order: s.order,
		Top: s.top.Pointer(), Index: cputopk.Integers{Data: s.index.Pointer(), Size: s.index.ElemSize()},
	}
	if s.offsets.given() {
		offsets := s.offsets.onHost()
		h.Segments, h.TopOffsets = &offsets, s.topOffsets.Pointer()
	}
	return h
}

// inPieces runs a selection whose arrays are all on the host, and too large for
// the device, as an argsort. It takes a copy of the selection, which would
// otherwise move to the heap in every call.
func (s selection) inPieces(ctx context.Context) error {
	return engine.RunInPieces(ctx, s.op, s.operands(nil),
		func() error { return s.onHost().Run(ctx) },
		func(e *engine.Engine) error {
			order, scratch := cpuradix.Borrow[int](s.keys.Len())
			defer scratch.Release()
			argsort := s.request
			argsort.index, argsort.op.N = engine.Host(order), len(order)
			if err := argsort.argsortPieces(ctx, e); err != nil {
				return err
			}
			h := s.onHost()
			h.Argsort = order
			return h.Run(ctx)
		})
}
