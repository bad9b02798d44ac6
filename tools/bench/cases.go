package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// maxLog2 bounds a case's size, so that CUB always gets the 32-bit counts that it is fastest with.
const maxLog2 = 30

// A benchCase is what a name of the form operation/type/input/size asks for.
type benchCase struct {
	name       string
	algorithm  peer.Algorithm
	contest    contest // of a case on Go slices
	runs       int     // the sorted runs that a merge takes
	key, value element
	input      peer.Input
	order      peer.Order
	segments   segmenting
	top        topK
	sorted     sortedCase
	selection  selection
	table      tableCase
	fromFile   bool // the keys and their number come from -keys
	n          int
	target     float64 // 0 for a case outside the table
}

func parseCase(name string) (benchCase, error) {
	c := benchCase{name: name}
	var err error
	switch f := strings.Split(name, "/"); {
	case len(f) == 3 && f[2] == "file":
		c.fromFile = true
		if err = c.setOperation(f[0], f[1]); c.segments.on || c.top.setUp != nil {
			err = errors.New("segments and topk cannot take their keys from a file")
		} else if c.sorted.on {
			err = errors.New("the cases on sorted keys cannot take them from a file")
		}
	case len(f) == 4:
		if c.table, err = parseTableCase(f[0], f[1], f[2]); c.table == nil && err == nil {
			err = errors.Join(c.setOperation(f[0], f[1]), c.setInput(f[2]))
		}
		err = errors.Join(err, c.setSize(f[3]))
	default:
		err = errors.New("want operation/type/input/size, as in sort/u32/uniform/24, or operation/type/file")
	}
	if err != nil {
		return benchCase{}, fmt.Errorf("case %q: %w", name, err)
	}
	return c, nil
}

// setOperation takes an operation with its options, as in sort,desc,bits=4-20.
func (c *benchCase) setOperation(field, types string) error {
	words := strings.Split(field, ",")
	if err := c.setAlgorithm(words[0], types); err != nil {
		return err
	}
	c.order.Hi = 8 * c.key.size
	for _, option := range words[1:] {
		if err := c.setOption(option); err != nil {
			return fmt.Errorf("option %q: %w", option, err)
		}
	}
	return nil
}

func (c *benchCase) setOption(option string) error {
	bits, isBits := strings.CutPrefix(option, "bits=")
	switch typ := c.key.typ; {
	case c.top.setUp != nil && option == "sorted":
		c.top.sorted = true
	case c.top.setUp != nil:
		return errors.New("want sorted")
	case c.sorted.on, c.selection.parts > 0:
		return errors.New("the operation takes no options")
	case c.segments.on && option == "faster":
		c.segments.faster = true
	case c.segments.on:
		return errors.New("want faster")
	case c.algorithm != peer.RadixSort:
		return errors.New("only a radix sort takes options")
	case c.contest.against(standardLibrary):
		return errors.New("slices.Sort takes no options")
	case option == "argsort" && c.contest.rivals != nil && c.value.size != 0:
		c.order.Argsort = true
	case option == "desc":
		if typ != peer.U32 && typ != peer.U64 && typ != peer.F32 {
			return errors.New("CUB is built in descending order for u32, u64 and f32 only")
		}
		c.order.Descending = true
	case isBits:
		from, to, _ := strings.Cut(bits, "-")
		lo, errLo := strconv.Atoi(from)
		hi, errHi := strconv.Atoi(to)
		if errLo != nil || errHi != nil || lo >= hi || hi > 8*c.key.size || typ == peer.F32 || typ == peer.F64 || typ == peer.BF16 {
			return errors.New("want integer keys, and bits=LO-HI with LO < HI <= their width")
		}
		c.order.Lo, c.order.Hi = lo, hi
	default:
		return errors.New("want desc or bits=LO-HI")
	}
	return nil
}

func (c *benchCase) setAlgorithm(op, types string) error {
	var err error
	if contest, ok := contests[op]; ok {
		c.contest, op = contest, "sort"
		if types == "bf16" && contest.against(standardLibrary) {
			return errors.New("slices.Sort does not know bf16")
		}
		if strings.Contains(types, "+") && !contest.against(standardLibrary) {
			op = "pairs"
		}
	}
	switch op {
	case "sort":
		c.key, err = lookUp("key type", numbers, types)
	case "pairs", "argsort":
		c.order.Argsort = op == "argsort"
		key, value, ok := strings.Cut(types, "+")
		if !ok {
			return fmt.Errorf("%s takes two types, as in u64+u32, not %q", op, types)
		}
		if c.key, err = lookUp("key type", numbers, key); err == nil {
			c.value, err = lookUp("value type", values, value)
		}
	case "topk":
		err = c.setTopK(types)
	case "select", "quartiles", "percentiles":
		err = c.setSelection(op, types)
	case "unique", "groups", "sum", "bounds", "intersection", "union", "difference", "join":
		err = c.setSorted(op, types)
	case "segments":
		err = c.setSegmented(types)
	case "mergesort":
		c.algorithm = peer.MergeSort
		c.key, err = lookUp("mergesort type", compared, types)
	default:
		if c.runs, err = lookUp("operation", mergeRuns, op); err != nil {
			return fmt.Errorf("%w, argsort, auto, cpu, gpu, host, limited, mergesort, pairs, segments, sort, topk, or another in README.md", err)
		}
		c.algorithm = peer.Merge
		c.key, err = lookUp("key type", numbers, types)
	}
	return err
}

var mergeRuns = map[string]int{"merge": 2, "merge4": 4, "merge8": 8, "merge16": 16, "merge32": 32, "merge64": 64}

func (c *benchCase) setInput(name string) (err error) {
	if c.top.setUp != nil {
		return c.setK(name)
	}
	if c.sorted.on {
		return c.sorted.setInput(name)
	}
	if c.segments.on {
		return c.setLengths(name)
	}
	c.input, err = lookUp("input", peer.Inputs, name)
	return err
}

func (c *benchCase) setSize(size string) error {
	digits, isCount := strings.CutPrefix(size, "n=")
	v, err := strconv.Atoi(digits)
	switch {
	case err == nil && isCount && 1 <= v && v <= 1<<maxLog2:
		return c.setCount(v)
	case err == nil && !isCount && 0 <= v && v <= maxLog2:
		return c.setCount(1 << v)
	}
	return fmt.Errorf("size %q: want log2 of the count, from 0 to %d, or n=COUNT up to 2^%[2]d", size, maxLog2)
}

func (c *benchCase) setCount(n int) error {
	if n < c.runs {
		return fmt.Errorf("%d keys are too few for %d runs", n, c.runs)
	}
	if n < c.top.k {
		return fmt.Errorf("%d keys are too few for k = %d", n, c.top.k)
	}
	c.n = n
	return nil
}

// bytes is the size of the case's arrays.
func (c *benchCase) bytes() int { return c.n * (c.key.size + c.value.size) }

// runStart returns the index at which run r of a merge's input starts.
func (c *benchCase) runStart(r int) int { return c.n * r / c.runs }

func lookUp[V any](what string, known map[string]V, name string) (V, error) {
	v, ok := known[name]
	if !ok {
		return v, fmt.Errorf("unknown %s %q: want one of %s", what, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	return v, nil
}
