// Radixsort sorts random key-value pairs, checks the result, and prints the
// time and throughput. It uses the GPU if there is one and the input is large
// enough to gain from it; PTXSORT_BACKEND=gpu or cpu decides otherwise.
//
// Usage:
//
//	radixsort [-n=N] [-keysonly] [-float] [-keybits=B] [-quiet]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

type config struct {
	n, keyBits             int
	keysOnly, float, quiet bool
}

func main() {
	var c config
	flag.IntVar(&c.n, "n", 1<<20, "sort `N` elements")
	flag.BoolVar(&c.keysOnly, "keysonly", false, "sort keys without values")
	flag.BoolVar(&c.float, "float", false, "use float32 keys rather than uint32")
	flag.IntVar(&c.keyBits, "keybits", 32, "sort by the `B` low bits of each key; not with -float")
	flag.BoolVar(&c.quiet, "quiet", false, "print only the count and the time")
	flag.Parse()

	err := c.check(flag.CommandLine)
	if err == nil {
		err = run(context.Background(), os.Stdout, c)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "radixsort:", err)
		os.Exit(1)
	}
}

func (c config) check(flags *flag.FlagSet) error {
	hasKeyBits := false
	flags.Visit(func(f *flag.Flag) { hasKeyBits = hasKeyBits || f.Name == "keybits" })
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; try -help", flags.Arg(0))
	case c.n < 0 || uint64(c.n) > math.MaxUint32:
		return fmt.Errorf("-n=%d: want 0 to %d", c.n, uint64(math.MaxUint32))
	case hasKeyBits && c.float:
		return errors.New("-keybits cannot be used with -float")
	case c.keyBits < 0 || c.keyBits > 32:
		return fmt.Errorf("-keybits=%d: want 0 to 32", c.keyBits)
	}
	return nil
}

func run(ctx context.Context, out io.Writer, c config) error {
	if c.float {
		random := func() float32 { return float32(rand.NormFloat64()) }
		return sortRandom(ctx, out, c, random, func(key float32) float32 { return key }, radix.Option{})
	}
	mask := uint32(uint64(1)<<c.keyBits - 1)
	return sortRandom(ctx, out, c, rand.Uint32, func(key uint32) uint32 { return key & mask }, radix.Bits(0, c.keyBits))
}

// sortRandom sorts keys from random. The part of a key that counts is field(key).
func sortRandom[K radix.Key](ctx context.Context, out io.Writer, c config, random func() K, field func(K) K, bits radix.Option) error {
	engine, err := module.Open()
	if err != nil {
		return err
	}
	defer engine.Close()
	if err := engine.Warm(ctx); err != nil {
		return err
	}

	input := make([]K, c.n)
	for i := range input {
		input[i] = random()
	}
	keys := make([]K, c.n)
	var values []uint32
	if !c.keysOnly {
		values = make([]uint32, c.n)
	}

	// The first round fills the pools. The second is reported.
	var elapsed time.Duration
	for range 2 {
		copy(keys, input)
		for i := range values {
			values[i] = uint32(i)
		}
		start := time.Now()
		if c.keysOnly {
			err = radix.Sort(ctx, keys, radix.On(engine), bits)
		} else {
			err = radix.SortPairs(ctx, keys, values, radix.On(engine), bits)
		}
		if err != nil {
			return err
		}
		elapsed = time.Since(start)
	}
	if err := verify(input, keys, values, field); err != nil {
		return err
	}

	if c.quiet {
		fmt.Fprintf(out, "%d elements, %.6f s\n", c.n, elapsed.Seconds())
		return nil
	}
	what := fmt.Sprintf("%T key-value pairs", K(0))
	if c.keysOnly {
		what = fmt.Sprintf("%T keys", K(0))
	}
	fmt.Fprintf(out, "Sorted %d %s by %d bits on %s.\n", c.n, what, c.keyBits, report.Where(engine))
	fmt.Fprintf(out, "Time: %.6f s, from Go slice to Go slice\n", elapsed.Seconds())
	fmt.Fprintf(out, "Throughput: %.1f million elements/s\n", float64(c.n)/max(elapsed, 1).Seconds()/1e6)
	fmt.Fprintln(out, "The result is correct.")
	return nil
}

// verify checks that keys is input in sorted order, and that values, unless it
// is nil, says where each key came from.
func verify[K radix.Key](input, keys []K, values []uint32, field func(K) K) error {
	for i := 1; i < len(keys); i++ {
		before, this := field(keys[i-1]), field(keys[i])
		if before > this || before == this && values != nil && values[i-1] >= values[i] {
			return fmt.Errorf("element %d is out of order", i)
		}
	}
	for i, from := range values {
		if uint64(from) >= uint64(len(input)) || input[from] != keys[i] {
			return fmt.Errorf("value %d is not beside its key", i)
		}
	}
	if values == nil && !slices.Equal(slices.Sorted(slices.Values(input)), slices.Sorted(slices.Values(keys))) {
		return errors.New("the output does not hold the input's keys")
	}
	return nil
}
