// Groupby answers a query on the GPU, from the upload of its tables to a small answer:
//
//	SELECT customer, region, sum(cents) FROM orders JOIN members USING (customer)
//	GROUP BY customer, region ORDER BY sum(cents) DESC, customer LIMIT 10
//
// Its calls follow each other on one stream. The host never learns how many groups or
// matches there are until the end. It then does the same job with Go maps.
//
// Usage:
//
//	groupby [-orders 20000000] [-customers 1000000]
package main

import (
	"cmp"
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
)

func main() {
	orders := flag.Int("orders", 20_000_000, "how many orders")
	customers := flag.Int("customers", 1_000_000, "how many customers, of whom a third are members")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, *orders, *customers); err != nil {
		fmt.Fprintln(os.Stderr, "groupby:", err)
		os.Exit(1)
	}
}

// tables holds both tables by columns. The members are sorted by customer.
type tables struct {
	customers int // they are numbered from 0

	orderCustomers []uint32
	orderCents     []int64

	members       []uint32
	memberRegions []uint8
}

// A spender is a row of the answer.
type spender struct {
	customer uint32
	region   uint8
	cents    int64
}

const wanted = 10

func run(ctx context.Context, out io.Writer, orders, customers int) error {
	if min(orders, customers) < 1 || max(orders, customers) > math.MaxInt32 {
		return errors.New("-orders and -customers must be positive, and less than 2^31")
	}
	t := invent(orders, customers)
	engine, err := module.Open()
	if err != nil {
		return err
	}
	defer engine.Close() // releases the query's buffers too
	q, err := newQuery(ctx, engine, t)
	if err != nil {
		return err
	}

	var answer []spender
	for _, which := range []string{"first", "second"} { // the first loads kernels, and fills the engine's pools
		start := time.Now()
		if answer, err = q.run(ctx, t); err != nil {
			return err
		}
		fmt.Fprintf(out, "The %s query of %d orders took %.4f s on %s.\n", which, orders, time.Since(start).Seconds(), report.Where(engine))
	}
	start := time.Now()
	want := withMaps(t)
	fmt.Fprintf(out, "Go maps took %.4f s.\n", time.Since(start).Seconds())

	for _, s := range answer {
		fmt.Fprintf(out, "Customer %d, of region %d, spent %d.%02d.\n", s.customer, s.region, s.cents/100, s.cents%100)
	}
	if !slices.Equal(answer, want) {
		return errors.New("the answers differ")
	}
	_, err = fmt.Fprintln(out, "The answers agree.")
	return err
}

func invent(orders, customers int) *tables {
	random := rand.New(rand.NewPCG(1, 2))
	t := &tables{customers: customers, orderCustomers: make([]uint32, orders), orderCents: make([]int64, orders)}
	for i := range orders {
		t.orderCustomers[i], t.orderCents[i] = uint32(random.IntN(customers)), int64(2000*random.ExpFloat64())
	}
	for customer := range uint32(customers) {
		if random.IntN(3) == 0 {
			t.members, t.memberRegions = append(t.members, customer), append(t.memberRegions, uint8(random.IntN(50)))
		}
	}
	return t
}

func withMaps(t *tables) (spenders []spender) {
	totals := make(map[uint32]int64, t.customers)
	for i, customer := range t.orderCustomers {
		totals[customer] += t.orderCents[i]
	}
	for i, customer := range t.members {
		if cents, ordered := totals[customer]; ordered {
			s := spender{customer, t.memberRegions[i], cents}
			place, _ := slices.BinarySearchFunc(spenders, s, func(a, b spender) int {
				return cmp.Or(cmp.Compare(b.cents, a.cents), cmp.Compare(a.customer, b.customer))
			})
			spenders = slices.Insert(spenders, place, s)[:min(len(spenders)+1, wanted)]
		}
	}
	return spenders
}
