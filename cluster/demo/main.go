// Demo starts Temporal, an S3 store and two workers on this machine, sorts a sample of a
// million rows, prints its manifest, and ends them all. docs/cluster.md has its command.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/ptxsort/ptxsort/cluster"
	"github.com/ptxsort/ptxsort/cluster/internal/local"
	"github.com/ptxsort/ptxsort/cluster/internal/sample"
	"github.com/ptxsort/ptxsort/filesort"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "ptxsort-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	temporal := local.Temporal(dir)
	s3, err := local.S3(dir)
	if err != nil {
		return err
	}
	for _, server := range []*local.Server{temporal, s3} {
		if err := server.Start(ctx); err != nil {
			return err
		}
		defer server.Kill()
	}
	fmt.Printf("Temporal is at %s, and S3 at %s\n", temporal.Address, s3.Address)

	c, err := client.DialContext(ctx, client.Options{HostPort: temporal.Address, Logger: local.Silent})
	if err != nil {
		return err
	}
	defer c.Close()
	for range 2 {
		w := worker.New(c, "demo", worker.Options{MaxConcurrentActivityExecutionSize: 1})
		if err := cluster.Register(w, cluster.Resources{Tasks: 1, MemoryLimit: 256 << 20}); err != nil {
			return err
		}
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
	}
	return sort(ctx, c, cluster.Job{
		Input: local.URL(s3.Address, "table"), Output: local.URL(s3.Address, "sorted"), Keys: []filesort.Key{{Column: "key"}}, TaskBytes: 26e6,
	})
}

func sort(ctx context.Context, c client.Client, job cluster.Job) error {
	if err := (sample.Table{Shape: sample.Shapes["uniform"], Files: 4, Rows: 250_000, GroupRows: 50_000}).Write(ctx, job.Input); err != nil {
		return err
	}
	run, err := cluster.Start(ctx, c, "demo", job)
	if err != nil {
		return err
	}
	if _, err := run.Wait(ctx); err != nil {
		return err
	}
	m, err := cluster.ReadManifest(ctx, job.Output)
	if err != nil {
		return err
	}
	for _, f := range m.Files {
		fmt.Printf("%s  %d rows, from %s to %s\n", f.Name, f.Rows, f.First[0].Text, f.Last[0].Text)
	}
	fmt.Println("sorted", m.Rows, "rows")
	return nil
}
