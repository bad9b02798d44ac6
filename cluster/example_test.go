package cluster_test

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"path/filepath"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/ptxsort/ptxsort/cluster"
	"github.com/ptxsort/ptxsort/filesort"
)

func ExampleRegister() {
	c, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	w := worker.New(c, "sorting", worker.Options{MaxConcurrentActivityExecutionSize: 4})
	if err := cluster.Register(w, cluster.Resources{Tasks: 4, MemoryLimit: 16 << 30}); err != nil {
		log.Fatal(err)
	}
	log.Fatal(w.Run(worker.InterruptCh()))
}

func ExampleStart() {
	ctx := context.Background()
	c, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	job := cluster.Job{Input: "s3://bucket/table", Output: "s3://bucket/sorted", Keys: []filesort.Key{{Column: "time"}}}
	run, err := cluster.Start(ctx, c, "sorting", job)
	if err != nil {
		log.Fatal(err)
	}
	result, err := run.Wait(ctx)
	fmt.Println(result.Rows, err)
}

// Any process can follow or cancel a job, knowing only its output.
func ExampleAttach() {
	ctx := context.Background()
	c, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	run, err := cluster.Attach(c, "s3://bucket/sorted")
	if err != nil {
		log.Fatal(err)
	}
	status, err := run.Status(ctx)
	fmt.Printf("%s: %d of %d tasks, %v\n", status.Step, status.Done, status.Tasks, err)
	fmt.Println(run.Cancel(ctx))
}

// The first and last keys of each file tell a reader which files to open.
func ExampleReadManifest() {
	output, err := filepath.Abs("testdata/format1/output")
	if err != nil {
		log.Fatal(err)
	}
	manifest, err := cluster.ReadManifest(context.Background(), (&url.URL{Scheme: "file", Path: output}).String())
	if err != nil {
		log.Fatal(err)
	}
	first := manifest.Files[0]
	fmt.Println(first.Rows, "of", manifest.Rows, "rows are in", first.Name)
	fmt.Println("Its last", manifest.Keys[0].Column, "is", first.Last[0].Text)
	// Output:
	// 550 of 2201 rows are in part-000000-0123456789ab.parquet
	// Its last country is de
}
