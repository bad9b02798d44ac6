package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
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
	setUp  func(rows int) contest
}

var cases = []benchCase{
	{"numbers", 100, numbers},
	{"words", 20, func(rows int) contest { return texts(rows, word) }},
	{"urls", 20, func(rows int) contest { return texts(rows, url) }},
	{"structs", 50, structs},
}

func caseNames() (names []string) {
	for _, c := range cases {
		names = append(names, c.name)
	}
	return names
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func numbers(rows int) contest {
	r := seeded()
	customers, amounts := array.NewInt64Builder(memory.DefaultAllocator), array.NewFloat64Builder(memory.DefaultAllocator)
	for range rows {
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

// url appends a path under one of 1,000 hosts, of which a few have most rows.
func url(r *rand.Rand, to []byte) []byte {
	section := []string{"articles", "images", "products", "users"}[r.IntN(4)]
	return fmt.Appendf(to, "https://site%d.example/%s/%d", int(math.Pow(1001, r.Float64())), section, r.IntN(1e9))
}

func texts(rows int, text func(*rand.Rand, []byte) []byte) contest {
	r := seeded()
	values := array.NewLargeStringBuilder(memory.DefaultAllocator)
	var value []byte
	for range rows {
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
			if err == nil && !slices.Equal(got.Uint64Values(), want.(*array.Uint64).Uint64Values()) {
				err = errDiffers
			}
			return took, err
		},
	}
}

type event struct {
	id     uint64
	micros int64
	amount float64
	tenant uint32
}

func structs(rows int) contest {
	const start, month = 1_700_000_000e6, 30 * 24 * 3600e6
	r := seeded()
	events := make([]event, rows)
	for i := range events {
		events[i] = event{uint64(i), start + r.Int64N(month), r.Float64(), r.Uint32N(1000)}
	}
	want, got := slices.Clone(events), make([]event, rows)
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
			if err == nil && !slices.Equal(got, want) {
				err = errDiffers
			}
			return took, err
		},
	}
}
