package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOffsetsCoverTheKeys(t *testing.T) {
	c, err := parseCase("segments/u32+u32/len4+zipf/n=10")
	require.NoError(t, err)
	assert.Equal(t, []int32{0, 4, 8, 10}, c.segments.offsets(c.n))
}

func TestPowerLawFallsAsTheSquare(t *testing.T) {
	const draws = 200_000
	random, counts := rand.New(rand.NewPCG(3, 4)), map[int]float64{}
	for range draws {
		counts[powerLaw(random)]++
	}
	for _, length := range []int{1, 2, 3, 6} {
		assert.InEpsilon(t, draws*6/math.Pi/math.Pi/float64(length*length), counts[length], 0.05, length)
	}
}
