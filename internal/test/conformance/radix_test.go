package conformance_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/radix"
)

const (
	severalTiles = 20_011 // more keys than one block sorts, in either tuning
	manyTiles    = 40_009 // enough for each pass to get a launch of its own
)

// TestRadixSmoke is a few dozen calls that reach every kernel: the test to run
// under compute-sanitizer.
func TestRadixSmoke(t *testing.T) {
	var trials []radixTrial
	for i, trial := range append(integerTrials[:4:4], floatTrials[0]) {
		for j, shape := range []sortcase.Shape{sortcase.Uniform, sortcase.Zipf} {
			for k, op := range radixOps {
				c := radixCall{op: op, form: callForms[(i+k)%4], descending: j == 1}
				n := manyTiles
				if shape == sortcase.Zipf {
					n = []int{777, severalTiles, manyTiles}[(i+k)%3]
				}
				trials = append(trials, trial(c, shape, n))
			}
		}
	}
	wide := radixCall{op: opSort, form: formBuffers, values: []valueArray{plainValues[[3]uint32]("12B"), plainValues[[3]byte]("3B")}}
	runRadixTrials(t, append(trials, trialOf[uint32](wide, sortcase.Outliers, severalTiles)))
}

func TestRadixTypes(t *testing.T) {
	var trials []radixTrial
	for i, trial := range slices.Concat(integerTrials, floatTrials, otherTrials) {
		for j, op := range radixOps {
			for k, descending := range []bool{false, true} {
				c := radixCall{op: op, form: callForms[(i+j+k)%4], descending: descending}
				trials = append(trials, trial(c, sortcase.Specials, 301), trial(c, sortcase.RandomBits, 1500))
				if (i+j)%2 == k && i < len(integerTrials)+len(floatTrials) {
					trials = append(trials, trial(c, sortcase.RandomBits, severalTiles))
				}
			}
		}
	}
	runRadixTrials(t, trials)
}

func TestRadixShapes(t *testing.T) {
	types := []trialMaker{trialOf[uint32], trialOf[float64], trialOf[int64], trialOf[float32], trialOf[int16]}
	var trials []radixTrial
	for i, shape := range sortcase.Shapes {
		for j, trial := range types {
			trials = append(trials, trial(nthCall(i+j), shape, 3000+i))
		}
		for j, op := range radixOps[:2] {
			c := nthCall(i + j)
			c.op = op
			trials = append(trials, types[(i+2*j)%4](c, shape, manyTiles+i))
		}
	}
	runRadixTrials(t, trials)
}

func TestRadixTileEdges(t *testing.T) {
	types := []trialMaker{trialOf[uint32], trialOf[uint64], trialOf[float32], trialOf[int8], trialOf[int16]}
	var trials []radixTrial
	for i, n := range sortcase.Sizes(16, 24, 64, 256, 512, 3072, 4096, 4608, 6144, 8192, 9216, 16384) {
		keys, pairs := nthCall(i), nthCall(i+1)
		keys.op, pairs.op = opSort, radixOps[1+i%2]
		trials = append(trials, types[i%2](keys, sortcase.Reversed, n), types[i%5](pairs, sortcase.Uniform, n))
	}
	runRadixTrials(t, trials)
}

func TestRadixBitRanges(t *testing.T) {
	var trials []radixTrial
	for i, trial := range integerTrials {
		width := []int{32, 64, 8, 16}[i%4]
		for j, bits := range [][]int{
			{0, 1}, {width - 1, width}, {0, width - 1}, {1, width}, {0, width}, {3, 7}, {width / 4, width - 2}, {0, width * 3 / 4},
		} {
			c := nthCall(i + 5*j)
			c.bits = bits
			trials = append(trials, trial(c, sortcase.Uniform, 1000))
			if (i+j)%4 == 0 {
				trials = append(trials, trial(c, sortcase.Uniform, []int{severalTiles, manyTiles}[j/4]))
			}
		}
	}
	runRadixTrials(t, trials)
}

func TestRadixValues(t *testing.T) {
	type record struct {
		id   int
		name string
	}
	b1, b2, b4, b8 := plainValues[uint8]("1B"), plainValues[uint16]("2B"), plainValues[int32]("4B"), plainValues[uint64]("8B")
	b3, b12, empty := plainValues[[3]byte]("3B"), plainValues[[3]uint32]("12B"), plainValues[struct{}]("0B")
	onDevice := [][]valueArray{
		{b1}, {b2}, {b4}, {b8}, {b3}, {b12}, {empty},
		{plainValues[[6]byte]("6B")}, {plainValues[[2]uint64]("16B")}, {plainValues[[25]uint32]("100B")},
		{plainValues[[4]byte]("unaligned4B")}, {plainValues[[4]uint16]("unaligned8B")},
		{b4, b4}, {b1, b2, b4, b8}, {b8, b4, b2, b1, b4}, {b4, b12, empty, b3, b8, b8, b2, b1, b4},
	}
	text := hostValues("string", strconv.Itoa)
	onHost := [][]valueArray{
		{text},
		{hostValues("pointer", func(i int) *int { return &i })},
		{b4, hostValues("record", func(i int) record { return record{i, strconv.Itoa(i)} }), b12, text},
		{b1, b2, b4, b8, hostValues("interface", func(i int) any { return i })},
		{hostValues("int", func(i int) int { return i }), b2},
	}

	types := []trialMaker{trialOf[uint32], trialOf[float32], trialOf[int64], trialOf[uint8], trialOf[float64]}
	var trials []radixTrial
	for i, values := range slices.Concat(onDevice, onHost) {
		for j, n := range []int{0, 1, 1000, 1001, []int{severalTiles, manyTiles}[i%2]} {
			c := radixCall{op: opSort, form: callForms[(i+j)%4], descending: (i+j)%3 == 0, values: values}
			if c.form == formAsync && i >= len(onDevice) {
				c.form = formBuffers
			}
			if j == 3 {
				c.op = opPairs
			}
			trials = append(trials, types[(i+j)%5](c, []sortcase.Shape{sortcase.Zipf, sortcase.Specials}[j%2], n))
		}
	}
	runRadixTrials(t, trials)
}

func TestRadixIndexTypes(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkIndexType[int8](t, b, 128)
		checkIndexType[uint8](t, b, 256)
		checkIndexType[int16](t, b, 1<<15)
		checkIndexType[uint16](t, b, 1000)
		checkIndexType[userID](t, b, severalTiles)
		checkIndexType[uint32](t, b, 1000)
		checkIndexType[uint64](t, b, 1000)
		checkIndexType[uintptr](t, b, 1)
	})
}

func checkIndexType[I radix.Integer](t *testing.T, b testkit.Backend, n int) {
	input := sortcase.Keys[int16](sortcase.Uniform, n, 1)
	want := sortcase.Gather(sortcase.Iota[I](n), sortcase.Argsort(input, keybits.Of[int16]()))
	s := &radixSession{t: t, backend: b, form: formBuffers}
	defer s.close()
	index := placeArray(s, make([]I, n))
	require.NoError(t, radix.ArgsortBuffer(t.Context(), index.buffer, placeArray(s, input).buffer))
	require.NoError(t, sortcase.Diff(want, index.read()), "index of %T", I(0))
}

// TestRadixProperty draws calls and keys at random.
func TestRadixProperty(t *testing.T) {
	seedRapid(t)
	properties := []func(*rapid.T, testkit.Backend){
		sortsLikeReference[uint8], sortsLikeReference[int16], sortsLikeReference[uint32], sortsLikeReference[int32],
		sortsLikeReference[uint64], sortsLikeReference[int64], sortsLikeReference[float32], sortsLikeReference[float64],
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		rapid.Check(t, func(t *rapid.T) { properties[rapid.IntRange(0, len(properties)-1).Draw(t, "type")](t, b) })
	})
}

// sortsLikeReference joins up to four stretches of different shapes, so that no
// sample of the input describes all of it.
func sortsLikeReference[K radix.Key](t *rapid.T, b testkit.Backend) {
	c := nthCall(rapid.IntRange(0, 23).Draw(t, "call"))
	if o := keybits.Of[K](); o.Kind != keybits.Float && rapid.Bool().Draw(t, "has bits") {
		lo := rapid.IntRange(0, o.Hi).Draw(t, "lo")
		c.bits = []int{lo, o.Hi - rapid.IntRange(0, o.Hi-lo).Draw(t, "width-hi")}
	}
	var keys []K
	for range rapid.IntRange(1, 4).Draw(t, "stretches") {
		shape := rapid.SampledFrom(sortcase.Shapes).Draw(t, "shape")
		n := rapid.IntRange(0, 40).Draw(t, "n/257")*257 + rapid.IntRange(0, 256).Draw(t, "n%257")
		keys = append(keys, sortcase.Keys[K](shape, n, rapid.Uint64().Draw(t, "seed"))...)
	}
	checkCall(t, b, c, keys, sortcase.Argsort(keys, orderOf[K](c)))
}
