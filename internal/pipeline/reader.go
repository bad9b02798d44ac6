package pipeline

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
)

// A Reader is a queue of record batches as an array.RecordReader.
type Reader struct {
	schema  *arrow.Schema
	queue   *Queue[arrow.RecordBatch]
	explain func(error) error

	released atomic.Int64 // how many more times than it was retained
	batch    arrow.RecordBatch
	err      error
}

// NewReader takes over the queue. Its error, if any, passes through explain.
func NewReader(schema *arrow.Schema, queue *Queue[arrow.RecordBatch], explain func(error) error) *Reader {
	return &Reader{schema: schema, queue: queue, explain: explain}
}

// Next moves on to the next batch, and lets go of the one before.
func (r *Reader) Next() bool {
	r.drop()
	batch, ok := r.queue.Next()
	if r.batch = batch; !ok {
		if err := r.queue.Close(); err != nil {
			r.err = r.explain(err)
		}
	}
	return ok
}

func (r *Reader) drop() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}

// Schema returns the schema of every batch.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// RecordBatch returns the current batch.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.batch }

// Record is the old name of RecordBatch, which the interface still asks for.
func (r *Reader) Record() arrow.RecordBatch { return r.batch }

// Err returns why Next returned false, or nil at the end.
func (r *Reader) Err() error { return r.err }

// Retain adds a reference.
func (r *Reader) Retain() { r.released.Add(-1) }

// Release drops a reference. The last one stops the work, and waits for it.
func (r *Reader) Release() {
	if r.released.Add(1) == 1 {
		r.drop()
		_ = r.queue.Close() // nobody is left to tell
	}
}
