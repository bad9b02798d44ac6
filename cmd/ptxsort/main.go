// Command ptxsort sorts Parquet and Arrow files of any size, and checks a machine's GPUs.
//
//	ptxsort sort -by 'country,-price' [-memory 2GiB] [-spill DIR] [-limit K] -o OUT IN...
//	ptxsort merge -by 'country,-price' -o OUT IN...
//	ptxsort check -by 'country,-price' IN...
//	ptxsort doctor [-json]
//
// An input is a file, a folder of files, or - for an Arrow stream on the standard input.
// It exits with 0 after success, 1 after a failure, and 2 after bad arguments.
package main

import "github.com/ptxsort/ptxsort/internal/cli"

var program = cli.Program{Name: "ptxsort", Commands: []cli.Command{
	{Name: "sort", Arguments: "-by COLUMNS [FLAGS] -o OUTPUT INPUT...", Summary: "sort Parquet or Arrow IPC files of any size", Define: defineSort},
	{Name: "merge", Arguments: "-by COLUMNS [FLAGS] -o OUTPUT INPUT...", Summary: "merge files that are sorted", Define: defineMerge},
	{Name: "check", Arguments: "-by COLUMNS [FLAGS] INPUT...", Summary: "fail unless the files are sound and, one after another, sorted", Define: defineCheck},
	{Name: "doctor", Arguments: "[-json]", Summary: "say which GPUs can be used, and check their results against the CPU's", Define: defineDoctor},
}}

func main() { program.Main() }
