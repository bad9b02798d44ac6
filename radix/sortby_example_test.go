package radix_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/ptxsort/ptxsort/radix"
)

func ExampleSortBy() {
	type event struct {
		tenant string
		at     time.Time
	}
	day := func(d int) time.Time { return time.Date(2025, time.March, d, 0, 0, 0, 0, time.UTC) }
	events := []event{{"birch", day(3)}, {"alder", day(1)}, {"birch", day(9)}, {"alder", day(4)}}

	newestOfEachTenantFirst := radix.By(
		radix.Asc(func(e event) string { return e.tenant }),
		radix.Desc(func(e event) time.Time { return e.at }),
	)
	if err := radix.SortBy(context.Background(), events, newestOfEachTenantFirst); err != nil {
		log.Fatal(err)
	}
	for _, e := range events {
		fmt.Println(e.tenant, e.at.Format(time.DateOnly))
	}
	// Output:
	// alder 2025-03-04
	// alder 2025-03-01
	// birch 2025-03-09
	// birch 2025-03-03
}

func ExampleAsc() {
	waits := []time.Duration{-3 * time.Second, time.Minute, 3 * time.Second, time.Second}
	if err := radix.SortBy(context.Background(), waits, radix.Asc(time.Duration.Abs)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(waits)
	// Output: [1s -3s 3s 1m0s]
}

func ExampleSortStrings() {
	words := []string{"fir", "", "Yew", "firs", "ash"}
	if err := radix.SortStrings(context.Background(), words); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", words)
	// Output: ["" "Yew" "ash" "fir" "firs"]
}
