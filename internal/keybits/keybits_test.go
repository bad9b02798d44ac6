package keybits

import (
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOf(t *testing.T) {
	type celsius float32
	assert.Equal(t, Order{Bytes: 4, Kind: Float, Hi: 32}, Of[celsius]())
	assert.Equal(t, Order{Bytes: 2, Kind: Signed, Hi: 16}, Of[int16]())
	assert.Equal(t, Order{Bytes: 8, Kind: Unsigned, Hi: 64}, Of[uint64]())
	assert.Equal(t, uint64(math.MaxUint64), Of[uint64]().Mask())
}

// floatsByBits is in the order that ByBits promises.
var floatsByBits = []uint32{
	0x7F800001, 0x7FC00000, 0x7FFFFFFF, // positive NaNs
	0xFFFFFFFF, 0xFFC00000, 0xFF800001, // negative NaNs
	0xFF800000, 0xBF800000, 0x80000001, 0x80000000, // -Inf to -0
	0x00000000, 0x00000001, 0x3F800000, 0x7F800000, // +0 to +Inf
}

func TestFloatRanks(t *testing.T) {
	for descending, sign := range map[bool]int{false: 1, true: -1} {
		o := Of[float32]()
		o.Descending = descending
		r := NewRanker[uint32](o)
		for i, a := range floatsByBits {
			assert.Equal(t, a, r.Key(r.Rank(a)))
			for j, b := range floatsByBits {
				assert.Equal(t, sign*cmp.Compare(i, j), cmp.Compare(r.Rank(a), r.Rank(b)), "%#x, %#x", a, b)
				assert.Equal(t, sign*cmp.Compare(math.Float32frombits(a), math.Float32frombits(b)),
					cmp.Compare(r.Rank(Canonical(a, Float)), r.Rank(Canonical(b, Float))), "%#x, %#x", a, b)
			}
		}
	}
}

func TestSignedRanks(t *testing.T) {
	o := Of[int8]()
	for key := math.MinInt8; key <= math.MaxInt8; key++ {
		assert.Equal(t, uint8(key+128), NewRanker[uint8](o).Rank(uint8(key)))
	}
	o.Lo, o.Hi, o.Descending = 6, 8, true
	assert.Equal(t, uint8(0xC0), NewRanker[uint8](o).Rank(0x81))
}
