package filesort

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/table"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

// A job is one call.
type job struct {
	settings
	keys     []Key
	inputs   []*input
	table    table.Table
	sortKeys []compute.SortKey
	output   *output // nil in a check
	write    encoder
	meter    *meter
	warning  sync.Mutex
	abandon  func() // ends the reads of pipes

	batchShare int // a batch of an Arrow input may take 1/batchShare of the memory
}

// A verb is what a call does with a job whose files are open.
type verb struct {
	work       func(*job, context.Context) error
	useless    []string // options
	sideBySide bool     // all inputs are read at once
}

// run puts the output, if there is one, in place after the work.
func (v verb) run(ctx context.Context, output *string, inputs []string, keys []Key, options []Option) error {
	s, err := resolve(options, v.useless)
	switch {
	case err != nil:
		return err
	case ctx == nil:
		return engine.Invalidf("the context is nil")
	case len(inputs) == 0:
		return engine.Invalidf("there are no inputs")
	case len(keys) == 0:
		return engine.Invalidf("there are no keys")
	}
	ctx, cancel := context.WithCancel(compute.WithAllocator(ctx, memory.NewGoAllocator()))
	defer cancel()
	j := &job{settings: s, keys: keys, meter: newMeter(s.progress), batchShare: 4}
	defer j.close()
	if err := j.openInputs(inputs); err != nil {
		return err
	}
	if v.sideBySide {
		j.batchShare *= len(j.inputs)
	}
	if err = j.open(ctx, output); err == nil {
		err = v.work(j, ctx)
	}
	if err == nil && j.output != nil {
		err = j.output.commit(ctx)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return j.explain(err)
	}
	if *j.summary = j.meter.finish(); j.output != nil {
		j.summary.Files = j.output.files
	}
	return nil
}

// open finds what can be wrong before any row is read, the cheapest first.
func (j *job) open(ctx context.Context, output *string) (err error) {
	if j.dir != "" {
		if _, err := os.Stat(j.dir + "/."); err != nil {
			return fmt.Errorf("cannot spill to %s: %w", j.dir, errors.Unwrap(err))
		}
	}
	if output != nil {
		if j.output, err = j.newOutput(ctx, *output); err != nil {
			return fmt.Errorf("cannot write %s: %w", *output, err)
		}
	}
	if j.table, err = j.openTable(ctx); err != nil {
		return err
	}
	if _, err := files.KeepMetadata(j.table, len(j.inputs), j.warnOf); err != nil {
		return err
	}
	if j.sortKeys, err = files.AddKeys(j.table, j.keys); err != nil {
		return &table.InputError{Err: err}
	}
	for i, in := range j.inputs {
		in.parts = j.table.Parts(i)
	}
	if j.meter.expect(j.inputs, j.limit); j.meter.total > 0 {
		(*engine.Engine)(j.engine).Forgo(j.meter.total) // if they are many, CUDA starts while they are read
	}
	if output != nil {
		j.write, err = j.newEncoder(ctx)
	}
	return err
}

func (j *job) close() {
	for _, in := range j.inputs {
		if in.file != nil {
			in.file.Close()
		}
	}
	if j.output != nil {
		j.output.discard()
	}
}

// release releases a stream of the job's rows, which would otherwise wait for an idle pipe.
func (j *job) release(rows array.RecordReader) {
	j.abandon()
	rows.Release()
}

// warnOf returns a function that warns of an input. A check loses nothing.
func (j *job) warnOf(input int) func(message string) error {
	return func(message string) error {
		if j.output == nil {
			return nil
		}
		j.warning.Lock()
		defer j.warning.Unlock()
		return j.warn(j.inputs[input].name + ": " + message)
	}
}

// explain has an error name the file that it is about, rather than a stream.
func (j *job) explain(err error) error {
	if disorder, ok := errors.AsType[*pipeline.OutOfOrder](err); ok {
		i, row := disorder.Input, disorder.Row
		for j.output == nil && row >= int(j.inputs[i].rows.Load()) { // a check has one stream of all
			i, row = i+1, row-int(j.inputs[i].rows.Load())
		}
		return table.Refusef("%s: %w: row %d, counting from 0, belongs before the row that it follows", j.inputs[i].name, ErrUnsorted, row)
	}
	if about, ok := errors.AsType[*table.InputError](err); ok {
		return fmt.Errorf("%s: %w", j.inputs[about.Input].name, budget.Restate(about.Err, func(bytes int) int { return j.batchShare * bytes }))
	}
	return err
}

// unnamed takes the name of arrowsort's function off its error.
func unnamed(err error) error { return errors.Unwrap(err) }

// restate has the memory limit that a stream's error asks for be the whole call's, of which
// the stream has at least 1/share.
func restate(err error, share int) error {
	if _, ok := errors.AsType[*table.InputError](err); ok {
		return err
	}
	return budget.Restate(err, func(bytes int) int { return share * bytes })
}
