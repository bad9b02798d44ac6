package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

func TestTopKNames(t *testing.T) {
	for name, want := range map[string]struct {
		input    string
		segments bool
	}{
		"topk/f32/k7/10":            {"normal", false},
		"topk/u64/k7+sorted/10":     {"sorted", false},
		"topk/u32/k7+len32+zipf/10": {"zipf", true},
	} {
		c, err := parseCase(name)
		require.NoError(t, err)
		assert.Equal(t, 7, c.top.k, name)
		assert.Equal(t, peer.Inputs[want.input], c.input, name)
		assert.Equal(t, want.segments, c.segments.on, name)
	}
}

func TestWrongSegmentResultsAreFound(t *testing.T) {
	for want, spoil := range map[string]func(*segmentResults[uint32]){
		"segment 0": func(h *segmentResults[uint32]) { h.top[0] = 5 },
		"segment 1": func(h *segmentResults[uint32]) { h.index[2] = 1 },
		"ends at 4": func(h *segmentResults[uint32]) { h.topOffsets[2] = 4 },
	} {
		h := segmentResults[uint32]{
			keys: []uint32{5, 1, 3, 1}, sorted: []uint32{1, 3, 5, 1}, offsets: []int32{0, 3, 4},
			top: []uint32{1, 3, 1}, index: []uint32{1, 2, 3}, topOffsets: []int32{0, 2, 3},
		}
		require.NoError(t, h.check(2))
		spoil(&h)
		assert.ErrorContains(t, h.check(2), want)
	}
}
