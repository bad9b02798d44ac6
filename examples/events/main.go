// Events writes a Parquet file of made-up events, in no order, to try ptxsort on:
//
//	go run ./examples/events events.parquet
//	ptxsort sort -by tenant,time -o sorted.parquet events.parquet
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/parquet-go/parquet-go"
)

type event struct {
	Tenant int32     `parquet:"tenant,dict"`
	Time   time.Time `parquet:"time,timestamp(microsecond)"`
	Price  float64   `parquet:"price"`
	ID     int64     `parquet:"id"`
	URL    string    `parquet:"url,plain"`
}

func main() {
	n := flag.Int("n", 3_000_000, "the number of `rows`")
	flag.Parse()
	if flag.NArg() != 1 || *n < 0 {
		fmt.Fprintln(os.Stderr, "usage: events [-n ROWS] FILE")
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *n); err != nil {
		fmt.Fprintln(os.Stderr, "events:", err)
		os.Exit(1)
	}
}

func run(name string, n int) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	w := parquet.NewGenericWriter[event](file, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<17))
	random := rand.New(rand.NewPCG(1, 2))
	tenants, start := rand.NewZipf(random, 1.1, 1, 4999), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	for id := 0; id < n && err == nil; {
		events := make([]event, min(n-id, 1024))
		for i := range events {
			events[i] = event{
				Tenant: int32(tenants.Uint64()),
				Time:   start.Add(time.Duration(random.Int64N(int64(365 * 24 * time.Hour)))),
				Price:  100 * random.ExpFloat64(),
				ID:     int64(id),
				URL:    fmt.Sprintf("https://shop%d.example/item/%010x", random.IntN(1000), random.Int64N(1<<40)),
			}
			id++
		}
		_, err = w.Write(events)
	}
	return errors.Join(err, w.Close(), file.Close())
}
