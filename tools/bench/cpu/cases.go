package main

import (
	_ "embed"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

//go:embed targets.tsv
var targets string

// A benchCase meets its target if ours <= peer/target + slack.
type benchCase struct {
	name                   string
	operation, kind, input string
	n                      int
	target, slack          float64
}

func parseCase(name string) (benchCase, error) {
	f := strings.Split(name, "/")
	if len(f) != 4 {
		return benchCase{}, fmt.Errorf("%q starts no name in the table, and is not operation/type/input/size", name)
	}
	text, isCount := strings.CutPrefix(f[3], "n=")
	n, err := strconv.Atoi(text)
	if !isCount && n >= 0 && n <= 30 {
		n = 1 << n
	} else if !isCount {
		n = 0
	}
	if err != nil || n < 1 || n > 1<<30 {
		return benchCase{}, fmt.Errorf("%s: want a size of log2(n) up to 30, or n=COUNT", name)
	}
	if inputs[f[2]] == nil {
		return benchCase{}, fmt.Errorf("%s: unknown input %q", name, f[2])
	}
	return benchCase{name: name, operation: f[0], kind: f[1], input: f[2], n: n}, nil
}

func table() (all []benchCase, _ error) {
	r := csv.NewReader(strings.NewReader(targets))
	r.Comma, r.Comment, r.FieldsPerRecord = '\t', '#', 3
	rows, err := r.ReadAll()
	for _, row := range rows {
		c, parseErr := parseCase(row[0])
		_, scanErr := fmt.Sscan(row[1]+" "+row[2], &c.target, &c.slack)
		all, err = append(all, c), errors.Join(err, parseErr, scanErr)
	}
	return all, err
}

func selectCases(args []string) (chosen []benchCase, _ error) {
	all, err := table()
	if err != nil || len(args) == 0 {
		return all, err
	}
	for _, arg := range args {
		whole := strings.Count(arg, "/") == 3
		found := slices.DeleteFunc(slices.Clone(all), func(c benchCase) bool {
			return whole && c.name != arg || !strings.HasPrefix(c.name, arg)
		})
		if len(found) == 0 {
			c, err := parseCase(arg)
			if err != nil {
				return nil, err
			}
			found = append(found, c)
		}
		chosen = append(chosen, found...)
	}
	return chosen, nil
}

// inputs give key i of n, as an integer and as a float.
var inputs = map[string]func(r *rand.Rand, i, n int) (uint64, float64){
	"uniform": func(r *rand.Rand, _, _ int) (uint64, float64) { return both(r.Uint64()) },
	"normal": func(r *rand.Rand, _, _ int) (uint64, float64) {
		x := r.NormFloat64()
		return uint64(1<<31 + x*(1<<27)), x
	},
	"zipf": func(r *rand.Rand, _, n int) (uint64, float64) {
		return both(rand.NewPCG(uint64(math.Pow(float64(n), r.Float64())), 1).Uint64())
	},
	"sorted":   func(_ *rand.Rand, i, _ int) (uint64, float64) { return uint64(i), float64(i) },
	"reversed": func(_ *rand.Rand, i, n int) (uint64, float64) { return uint64(n - i), float64(n - i) },
	"equal":    func(*rand.Rand, int, int) (uint64, float64) { return 42, 42 },
	"nearly-sorted": func(r *rand.Rand, i, n int) (uint64, float64) {
		if r.IntN(100) == 0 {
			i = r.IntN(n)
		}
		return uint64(i), float64(i)
	},
}

func both(bits uint64) (uint64, float64) { return bits, float64(bits>>11) * 0x1p-53 }
