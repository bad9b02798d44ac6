package arrowsort_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/module"
)

func floats(json string) arrow.Array {
	values, _, err := array.FromJSON(memory.DefaultAllocator, arrow.PrimitiveTypes.Float64, strings.NewReader(json))
	if err != nil {
		panic(err)
	}
	return values
}

func sales() arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "country", Type: arrow.BinaryTypes.String},
		{Name: "price", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"country": "PT", "price": 4}, {"country": "DE", "price": null},
		{"country": "PT", "price": 9}, {"country": "DE", "price": 7}]`))
	if err != nil {
		panic(err)
	}
	return batch
}

func ExampleSortArray() {
	values := floats(`[2, null, "NaN", -1]`)
	defer values.Release()

	sorted, err := arrowsort.SortArray(context.Background(), values, compute.DefaultSortKey())
	if err != nil {
		panic(err)
	}
	defer sorted.Release()
	fmt.Println(sorted)
	// Output: [-1 2 NaN (null)]
}

func ExampleSortIndicesArray() {
	values := floats(`[2, null, 5, 2]`)
	defer values.Release()

	key := compute.SortKey{Order: compute.SortOrderDescending, NullPlacement: compute.SortNullsAtStart}
	indices, err := arrowsort.SortIndicesArray(context.Background(), values, key)
	if err != nil {
		panic(err)
	}
	defer indices.Release()
	fmt.Println(indices.Uint64Values())
	// Output: [1 2 0 3]
}

func ExampleSortChunked() {
	values := arrow.NewChunked(arrow.PrimitiveTypes.Float64, []arrow.Array{floats(`[3, 1]`), floats(`[2]`)})
	defer values.Release()

	sorted, err := arrowsort.SortChunked(context.Background(), values, compute.DefaultSortKey())
	if err != nil {
		panic(err)
	}
	defer sorted.Release()
	fmt.Println(sorted.Chunks())
	// Output: [[1 2 3]]
}

func ExampleSortIndicesChunked() {
	values := arrow.NewChunked(arrow.PrimitiveTypes.Float64, []arrow.Array{floats(`[3, 1]`), floats(`[2]`)})
	defer values.Release()

	indices, err := arrowsort.SortIndicesChunked(context.Background(), values, compute.DefaultSortKey())
	if err != nil {
		panic(err)
	}
	defer indices.Release()
	fmt.Println(indices)
	// Output: [1 2 0]
}

func ExampleSortRecordBatch() {
	batch := sales()
	defer batch.Release()

	keys := []compute.SortKey{{ColumnIndex: 0}, {ColumnIndex: 1, Order: compute.SortOrderDescending}}
	sorted, err := arrowsort.SortRecordBatch(context.Background(), batch, keys)
	if err != nil {
		panic(err)
	}
	defer sorted.Release()
	fmt.Println(sorted.Columns())
	// Output: [["DE" "DE" "PT" "PT"] [7 (null) 9 4]]
}

func ExampleSortIndicesRecordBatch() {
	batch := sales()
	defer batch.Release()

	indices, err := arrowsort.SortIndicesRecordBatch(context.Background(), batch, []compute.SortKey{{ColumnIndex: 0}})
	if err != nil {
		panic(err)
	}
	defer indices.Release()
	fmt.Println(indices)
	// Output: [1 3 0 2]
}

func ExampleSortTable() {
	batch := sales()
	defer batch.Release()
	table := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch, batch})
	defer table.Release()

	sorted, err := arrowsort.SortTable(context.Background(), table, []compute.SortKey{{ColumnIndex: 1}})
	if err != nil {
		panic(err)
	}
	defer sorted.Release()
	fmt.Println(sorted.Column(1).Data().Chunks())
	// Output: [[4 4 7 7 9 9 (null) (null)]]
}

func ExampleSortIndicesTable() {
	batch := sales()
	defer batch.Release()
	table := array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch, batch})
	defer table.Release()

	indices, err := arrowsort.SortIndicesTable(context.Background(), table, []compute.SortKey{{ColumnIndex: 1}})
	if err != nil {
		panic(err)
	}
	defer indices.Release()
	fmt.Println(indices)
	// Output: [0 4 3 7 2 6 1 5]
}

func ExampleLimit() {
	batch := sales()
	defer batch.Release()

	byPrice := []compute.SortKey{{ColumnIndex: 1, Order: compute.SortOrderDescending}}
	dearest, err := arrowsort.SortRecordBatch(context.Background(), batch, byPrice, arrowsort.Limit(2))
	if err != nil {
		panic(err)
	}
	defer dearest.Release()
	fmt.Println(dearest.Columns())
	// Output: [["PT" "DE"] [9 7]]
}

func ExampleGroups() {
	batch := sales()
	defer batch.Release()

	var offsets []int
	sorted, err := arrowsort.SortRecordBatch(context.Background(), batch, []compute.SortKey{{ColumnIndex: 0}}, arrowsort.Groups(&offsets))
	if err != nil {
		panic(err)
	}
	defer sorted.Release()
	fmt.Println(sorted.Column(0), offsets)
	// Output: ["DE" "DE" "PT" "PT"] [0 2 4]
}

func ExampleOn() {
	engine, err := module.Open(module.CPU())
	if err != nil {
		panic(err)
	}
	defer engine.Close()
	values := floats(`[3, 1, 2]`)
	defer values.Release()

	sorted, err := arrowsort.SortArray(context.Background(), values, compute.DefaultSortKey(), arrowsort.On(engine))
	if err != nil {
		panic(err)
	}
	defer sorted.Release()
	fmt.Println(sorted)
	// Output: [1 2 3]
}
