package radix_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/ptxsort/ptxsort/module"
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

func ExampleDesc() {
	words := []string{"fir", "alder", "yew", "birch"}
	if err := radix.SortBy(context.Background(), words, radix.Desc(func(s string) int { return len(s) })); err != nil {
		log.Fatal(err)
	}
	fmt.Println(words)
	// Output: [alder birch fir yew]
}

// An order can be put together at run time, from the fields of a request.
func ExampleBy() {
	type tree struct {
		kind   string
		height float64
	}
	var order radix.Order[tree]
	for _, field := range []string{"kind", "-height"} {
		switch field {
		case "kind":
			order = radix.By(order, radix.Asc(func(t tree) string { return t.kind }))
		case "-height":
			order = radix.By(order, radix.Desc(func(t tree) float64 { return t.height }))
		default:
			log.Fatalf("no field %q", field)
		}
	}

	trees := []tree{{"fir", 12}, {"ash", 9}, {"fir", 30}}
	if err := radix.SortBy(context.Background(), trees, order); err != nil {
		log.Fatal(err)
	}
	fmt.Println(trees)
	// Output: [{ash 9} {fir 30} {fir 12}]
}

func ExampleAscArray() {
	type object struct {
		digest [4]byte
		name   string
	}
	objects := []object{{[4]byte{0xfe, 0, 0, 1}, "b"}, {[4]byte{0x0a, 9, 9, 9}, "a"}}
	if err := radix.SortBy(context.Background(), objects, radix.AscArray(func(o object) [4]byte { return o.digest })); err != nil {
		log.Fatal(err)
	}
	fmt.Println(objects)
	// Output: [{[10 9 9 9] a} {[254 0 0 1] b}]
}

// A group-by on strings is one sort, which also says where each group begins.
func ExampleGroups() {
	cities, visits := []string{"Oslo", "Lima", "Oslo", "Kyiv"}, []int{5, 7, 1, 2}
	var groups []int
	if err := radix.SortStrings(context.Background(), cities, radix.Values(module.Host(visits)), radix.Groups(&groups)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(cities, visits, groups)
	// Output: [Kyiv Lima Oslo Oslo] [2 7 5 1] [0 1 2 4]
}

func ExampleSortStrings() {
	words := []string{"fir", "", "Yew", "firs", "ash"}
	if err := radix.SortStrings(context.Background(), words); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", words)
	// Output: ["" "Yew" "ash" "fir" "firs"]
}

func ExampleArgsortBy() {
	cities, visits := []string{"Oslo", "Lima", "Oslo", "Kyiv"}, []int{5, 7, 1, 2}
	index, groups := make([]int, len(cities)), []int(nil)
	if err := radix.ArgsortBy(context.Background(), index, cities, radix.Asc(strings.ToLower), radix.Groups(&groups)); err != nil {
		log.Fatal(err)
	}
	sorted := make([]int, len(visits))
	if err := radix.Gather(context.Background(), sorted, visits, index); err != nil {
		log.Fatal(err)
	}
	for i, start := range groups[:len(groups)-1] {
		fmt.Println(cities[index[start]], sorted[start:groups[i+1]])
	}
	// Output:
	// Kyiv [2]
	// Lima [7]
	// Oslo [5 1]
}

func ExampleArgsortColumns() {
	// The rows are (2, "fig"), (1, null), (1, "pear") and (1, "apple").
	shelves := radix.Numbers(module.Host([]int32{2, 1, 1, 1}))
	names := radix.Text(module.Host([]int32{0, 3, 3, 7, 12}), module.Host([]byte("figpearapple")))
	columns := []radix.Column{shelves, names.Descending().NullsLast(module.Host([]byte{0b1101}))}

	index := make([]uint32, 4)
	if err := radix.ArgsortColumns(context.Background(), module.Host(index), columns); err != nil {
		log.Fatal(err)
	}
	fmt.Println(index)
	// Output: [2 3 1 0]
}

func ExampleGroupsBuffer() {
	codes := radix.Binary(module.Host([]byte("PTDEPTDEPT")), 2)
	index, offsets, count := make([]int32, 5), make([]int32, 4), make([]int, 1)
	err := radix.ArgsortColumns(context.Background(), module.Host(index), []radix.Column{codes}, radix.GroupsBuffer(module.Host(offsets), module.Host(count)))
	fmt.Println(index, offsets, count, err)
	// Output: [1 3 0 2 4] [0 2 5 5] [2] <nil>
}
