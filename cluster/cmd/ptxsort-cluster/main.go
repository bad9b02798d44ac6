// Command ptxsort-cluster sorts Parquet files on many machines. docs/cluster.md is its manual.
//
//	ptxsort-cluster worker [-gpu N | -cpu] [-memory 16GiB] [-tasks 4] [-spill DIR]
//	ptxsort-cluster sort -by 'country,-price' -o s3://bucket/sorted s3://bucket/table
//	ptxsort-cluster sort -attach -o s3://bucket/sorted
//	ptxsort-cluster sort -cancel -o s3://bucket/sorted
//
// It finds Temporal as the command temporal does: by TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE,
// TEMPORAL_API_KEY and TEMPORAL_TLS_*, or by its configuration file.
package main

import (
	"context"
	"flag"
	"io"
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/ptxsort/ptxsort/internal/cli"
)

var program = cli.Program{Name: "ptxsort-cluster", Commands: []cli.Command{
	{Name: "worker", Arguments: "[flags]", Summary: "run the tasks of jobs, on one GPU or the CPU", Define: defineWorker},
	{Name: "sort", Arguments: "-by COLUMNS -o OUTPUT [flags] INPUT", Summary: "start a job and follow it, attach to it again, or cancel it", Define: defineSort},
}}

func main() { program.Main() }

func defineQueue(flags *flag.FlagSet) *string {
	return flags.String("queue", "ptxsort", "the `name` of Temporal's task queue")
}

func dial(ctx context.Context, logTo io.Writer) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, err
	}
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(logTo, nil)))
	return client.DialContext(ctx, options)
}
