package cluster_test

import (
	"context"
	"fmt"
	"log"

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
