package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

type benchCase struct {
	name   string
	target float64 // the ratio for an automatic engine to reach, at 2^24 rows on an H100
	setUp  func(n int) contest
}

var cases = []benchCase{
	{"numbers", 100, numbers},
	{"words", 20, func(n int) contest { return texts(n, word) }},
	{"urls", 20, func(n int) contest { return texts(n, url) }},
	{"structs", 50, structs},
}

func caseNames() (names []string) {
	for _, c := range cases {
		names = append(names, c.name)
	}
	return names
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func numbers(n int) contest {
	r := seeded()
	customers, amounts := array.NewInt64Builder(memory.DefaultAllocator), array.NewFloat64Builder(memory.DefaultAllocator)
	for range n {
		if r.IntN(20) == 0 {
			customers.AppendNull()
		} else {
			customers.Append(r.Int64N(100_000))
		}
		if r.IntN(20) == 0 {
			amounts.AppendNull()
		} else {
			amounts.Append(math.Exp(3 + r.NormFloat64()))
		}
	}
	return arrowContest([]compute.SortKey{{ColumnIndex: 0}, {ColumnIndex: 1, Order: compute.SortOrderDescending}},
		customers.NewArray(), amounts.NewArray())
}

// word appends 8 to 24 random letters.
func word(r *rand.Rand, to []byte) []byte {
	for range 8 + r.IntN(17) {
		to = append(to, byte('a'+r.IntN(26)))
	}
	return to
}

// url appends a path under one of 1,023 hosts, of which a few have most rows.
func url(r *rand.Rand, to []byte) []byte {
	to = strconv.AppendInt(append(to, "https://site"...), int64(math.Exp2(10*r.Float64())), 10)
	to = append(append(to, ".example"...), []string{"/articles/", "/images/", "/products/", "/users/"}[r.IntN(4)]...)
	return strconv.AppendInt(to, r.Int64N(1e9), 10)
}

func texts(n int, text func(*rand.Rand, []byte) []byte) contest {
	r := seeded()
	values := array.NewLargeStringBuilder(memory.DefaultAllocator)
	values.Reserve(n)
	values.ReserveData(48 * n)
	var value []byte
	for range n {
		value = text(r, value[:0])
		values.BinaryBuilder.Append(value)
	}
	return arrowContest([]compute.SortKey{{}}, values.NewArray())
}

func arrowContest(keys []compute.SortKey, columns ...arrow.Array) contest {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: fmt.Sprint(i), Type: c.DataType(), Nullable: true}
	}
	batch := array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, -1)
	var want arrow.Array
	return contest{
		peer: func() (_ time.Duration, err error) {
			start := time.Now()
			want, err = compute.SortIndicesRecordBatch(context.Background(), batch, keys)
			return time.Since(start), err
		},
		ours: func(engine *module.Engine) (time.Duration, error) {
			start := time.Now()
			got, err := arrowsort.SortIndicesRecordBatch(context.Background(), batch, keys, arrowsort.On(engine))
			took := time.Since(start)
			if err != nil {
				return 0, err
			}
			defer got.Release()
			return took, compare(got.Uint64Values(), want.(*array.Uint64).Uint64Values())
		},
	}
}

type event struct {
	id     uint64
	micros int64
	amount float64
	tenant uint32
}

func structs(n int) contest {
	const start, month = 1_700_000_000e6, 30 * 24 * 3600e6
	r := seeded()
	events := make([]event, n)
	for i := range events {
		events[i] = event{uint64(i), start + r.Int64N(month), r.Float64(), r.Uint32N(1000)}
	}
	want, got := slices.Clone(events), make([]event, n)
	order := radix.By(radix.Asc(func(e event) uint32 { return e.tenant }), radix.Desc(func(e event) int64 { return e.micros }))
	return contest{
		peer: func() (time.Duration, error) {
			start := time.Now()
			slices.SortStableFunc(want, func(a, b event) int {
				if a.tenant != b.tenant {
					return cmp.Compare(a.tenant, b.tenant)
				}
				return cmp.Compare(b.micros, a.micros)
			})
			return time.Since(start), nil
		},
		ours: func(engine *module.Engine) (time.Duration, error) {
			copy(got, events)
			start := time.Now()
			err := radix.SortBy(context.Background(), got, order, radix.On(engine))
			took := time.Since(start)
			if err != nil {
				return 0, err
			}
			return took, compare(got, want)
		},
	}
}
