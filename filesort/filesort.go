// Package filesort sorts and merges Parquet files, and Arrow IPC files and streams,
// of any size, within a memory limit. All cores decode and encode, and package
// arrowsort orders the rows, on the GPU if there is one.
//
// # Inputs and output
//
// An input is a file or a folder. A folder stands for its files in the order of their
// names, bar those that begin with _ or a dot, and must hold no other folder. The files
// have one schema, and are all Parquet or all Arrow: their content tells which.
//
// The output has their rows, bits, schema, metadata and codecs, and appears whole or
// not at all. It replaces an existing file, unless that is read-only or is an input.
//
// # Errors
//
// An error about an input names it, and the column if there is one. Damaged and
// unsupported inputs match [module.ErrInvalid], as bad arguments do. A memory limit
// that is too small matches [module.ErrOutOfMemory], and says which would do.
package filesort

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// ErrUnsorted marks the error of [Merge] or [Check] about a row that is out of order.
var ErrUnsorted = errors.New("not sorted")

// Sort writes the rows of the inputs to output, in the stable order of the keys.
// What does not fit in the [MemoryLimit] is spilled to [SpillDir].
func Sort(ctx context.Context, output string, inputs []string, keys []Key, options ...Option) error {
	return engine.Named("filesort.Sort", verb{work: (*job).sort}.run(ctx, &output, inputs, keys, options))
}

// Merge is [Sort] for inputs that are each sorted. It spills nothing, and needs the
// memory for a page or batch of every file. Among rows that tie, those of an earlier
// file come first. A file that is out of order is [ErrUnsorted], and Sort takes it.
func Merge(ctx context.Context, output string, inputs []string, keys []Key, options ...Option) error {
	merge := verb{work: (*job).merge, useless: []string{"SpillDir"}, sideBySide: true}
	return engine.Named("filesort.Merge", merge.run(ctx, &output, inputs, keys, options))
}

// Check reads the inputs whole, and returns nil if they are sound, and sorted when
// taken one after another, as the files of a folder of output are. A row that is out
// of order is [ErrUnsorted].
func Check(ctx context.Context, inputs []string, keys []Key, options ...Option) error {
	check := verb{work: (*job).check, useless: []string{"SpillDir", "Limit", "FileSize", "As"}}
	return engine.Named("filesort.Check", check.run(ctx, nil, inputs, keys, options))
}

// Reading and writing each get a quarter of the memory, and reading up to half if its
// pages need that. The stream has the rest. A sort has read all before it writes.

func (j *job) sort(ctx context.Context) error {
	in, memory, err := j.readAll(ctx, nil)
	if err != nil {
		return err
	}
	defer j.release(in)
	sorted, err := arrowsort.SortStream(ctx, in, j.sortKeys, j.streamOptions(memory, arrowsort.SpillDir(j.dir))...)
	if err != nil {
		return restate(unnamed(err), 2)
	}
	defer j.release(sorted)
	j.meter.sorted(sorted.(interface{ Spilled() int }).Spilled())
	return j.write(ctx, sorted)
}

func (j *job) merge(ctx context.Context) error {
	each := make([][]table.Part, len(j.inputs))
	for i := range each {
		each[i] = j.parts(i, nil, nil)
	}
	reading, err := files.ReadShare(j.memory, each...)
	if err != nil {
		return err
	}
	const batchesPerInput = 16 // the five that a merge asks for, with room for larger ones
	merging, spare := j.memory-reading-j.memory/4, reading
	for _, parts := range each {
		spare -= files.Hold(parts)
	}
	batchBytes := min(files.BatchBytes(j.memory), max(files.MinBatchBytes, merging/batchesPerInput/len(each)))
	ins := make([]array.RecordReader, len(each))
	for i, parts := range each {
		ins[i] = files.Read(ctx, j.table.Schema(), parts, files.Hold(parts)+spare/len(each), batchBytes)
		defer j.release(ins[i])
	}
	merged, err := arrowsort.MergeStreams(ctx, ins, j.sortKeys, j.streamOptions(merging)...)
	if err != nil {
		return unnamed(err)
	}
	defer j.release(merged)
	return restate(j.write(ctx, merged), 4)
}

// check merges the keys alone, as one stream.
func (j *job) check(ctx context.Context) error {
	var columns []int
	for i, key := range j.sortKeys {
		columns, j.sortKeys[i].ColumnIndex = append(columns, key.ColumnIndex), i
	}
	in, memory, err := j.readAll(ctx, columns)
	if err != nil {
		return err
	}
	defer j.release(in)
	merged, err := arrowsort.MergeStreams(ctx, []array.RecordReader{in}, j.sortKeys, j.streamOptions(memory)...)
	if err != nil {
		return unnamed(err)
	}
	defer j.release(merged)
	return restate(j.drain(merged, func(arrow.RecordBatch) error { return nil }), 2)
}
