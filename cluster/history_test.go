package cluster

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"

	"github.com/ptxsort/ptxsort/cluster/internal/local"
	"github.com/ptxsort/ptxsort/cluster/internal/steps"
	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/module"
)

var record = flag.String("record", "", "write the histories of this run to that `folder`, as those of a new format")

func historyOf(t *testing.T, id string) *history.History {
	h := new(history.History)
	for events := temporalClient.GetWorkflowHistory(t.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(t, err)
		h.Events = append(h.Events, event)
	}
	return h
}

// historiesOf returns that of a job, and then those of its batches.
func historiesOf(t *testing.T, run *Run) []*history.History {
	all := []*history.History{historyOf(t, run.id)}
	for _, event := range all[0].Events {
		if child := event.GetChildWorkflowExecutionStartedEventAttributes(); child != nil {
			all = append(all, historyOf(t, child.WorkflowExecution.WorkflowId))
		}
	}
	return all
}

// keep writes the histories of a job that has ended, if asked to, without the name of this machine.
func keep(t *testing.T, name string, run *Run) {
	if *record == "" {
		return
	}
	host, err := os.Hostname()
	require.NoError(t, err)
	all := historiesOf(t, run)
	for kind, h := range map[string]*history.History{"job": all[0], "batch": all[len(all)-1]} {
		text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(h)
		require.NoError(t, err)
		text = regexp.MustCompile(`([@"])`+regexp.QuoteMeta(host)+`([@:])`).ReplaceAll(text, []byte("${1}host$2"))
		require.NoError(t, os.WriteFile(filepath.Join(*record, name+"-"+kind+".json"), append(text, '\n'), 0o600))
	}
}

// The files in testdata were recorded by earlier versions, and are never written again.
func TestRecordedHistoriesReplay(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob("testdata/*/*-*.json")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		replayer := worker.NewWorkflowReplayer()
		registerWorkflows(replayer)
		assert.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(local.Silent, name), name)
	}
}

func TestStoredObjectsKeepOpening(t *testing.T) {
	t.Parallel()
	// The recorded job has yet to clean up, so some of its steps can run again.
	d := newDriver(t, []filesort.Key{{Column: "country", NullsFirst: true}, {Column: "total"}, {Column: "price", Descending: true}}, 5000)
	writeOrders(t, d.in)
	if *record != "" {
		require.NoError(t, d.run(steps.Plan, steps.Sample, steps.Choose, steps.Partition, steps.Merge, steps.Commit))
		require.NoError(t, os.CopyFS(filepath.Join(*record, "output"), os.DirFS(d.out)))
		require.NoError(t, os.RemoveAll(d.out))
	}
	require.NoError(t, os.CopyFS(d.out, os.DirFS("testdata/format1/output")))
	m, err := ReadManifest(t.Context(), d.job.Output)
	require.NoError(t, err)
	assert.Equal(t, []Value{{"null", ""}, {"hex", "ff00000000"}, {"number", "40"}}, m.Files[0].First)

	for _, f := range m.Files {
		require.NoError(t, os.Remove(filepath.Join(d.out, f.Name)))
	}
	require.NoError(t, os.Remove(d.out+"/_work-0123456789ab.splitters-000000"))
	d.plan.Ranges = len(m.Files)
	require.NoError(t, d.run(steps.Choose, steps.Merge, steps.Clean))
	assert.Equal(t, m, requireRight(t, d.job))

	for text, cause := range map[string]string{`{"format": 2, "rows": "many"}`: "has format 2", `{"rows": 1`: "is damaged"} {
		require.NoError(t, os.WriteFile(filepath.Join(d.out, steps.ManifestName), []byte(text), 0o600))
		_, err := ReadManifest(t.Context(), d.job.Output)
		assert.ErrorContains(t, err, cause)
	}
}

func TestNoRowOrCredentialEntersTheHistory(t *testing.T) {
	t.Parallel()
	const marker = "MARKERS!"
	table := smallTable
	table.Shape = func(*rand.Rand, int) uint64 { return binary.BigEndian.Uint64([]byte(marker)) }
	j := newTrial(t, table)
	j.startWorker()
	run := j.start()
	j.requireSuccess(run)
	keep(t, "sorted", run)
	for _, h := range historiesOf(t, run) {
		stored, err := proto.Marshal(h)
		require.NoError(t, err)
		for _, secret := range []string{marker, hex.EncodeToString([]byte(marker)), local.Environment["AWS_ACCESS_KEY_ID"], local.Environment["AWS_SECRET_ACCESS_KEY"]} {
			assert.False(t, bytes.Contains(stored, []byte(secret)), secret)
		}
	}
}

func TestStartRefuses(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*Job){
		"the input: invalid argument: it holds credentials":  func(j *Job) { j.Input = "s3://user:hunter2@bucket/in" },
		"the output: invalid argument: it holds credentials": func(j *Job) { j.Output = "s3://bucket/out?endpoint=https://user:hunter2@store" },
		"one that is not among":                              func(j *Job) { j.Input = "s3://bucket/in?secret=hunter2" },
		"credentials or a port":                              func(j *Job) { j.Input = "s3://user:2/hunter2@bucket/in" },
		"it is not a URL":                                    func(j *Job) { j.Input = "s3://user:hunter2/x@bucket/in" },
		"does not begin with s3://":                          func(j *Job) { j.Input = "/data" },
		"an absolute path":                                   func(j *Job) { j.Input = "file://data/in" },
		"names no bucket":                                    func(j *Job) { j.Input = "gs:///in" },
		"lies within the other":                              func(j *Job) { j.Output = "s3://bucket/in/../in/out" },
		"there are no keys":                                  func(j *Job) { j.Keys = nil },
		"the limit is 4096":                                  func(j *Job) { j.Keys = make([]filesort.Key, 100) },
		"TaskBytes is negative":                              func(j *Job) { j.TaskBytes = -1 },
		"less than a second":                                 func(j *Job) { j.Silence = 30 },
	} {
		job := Job{Input: "s3://bucket/in", Output: "s3://bucket/in2", Keys: byKey}
		spoil(&job)
		_, err := Start(t.Context(), temporalClient, "none", job)
		assert.ErrorIs(t, err, module.ErrInvalid, cause)
		assert.ErrorContains(t, err, cause)
		assert.NotContains(t, fmt.Sprint(err), "hunter2")
	}
}

func TestNilArgumentsAreRefused(t *testing.T) {
	t.Parallel()
	var noContext context.Context
	job := Job{Input: "file://" + t.TempDir(), Output: "file://" + t.TempDir(), Keys: byKey}
	run, err := Attach(temporalClient, job.Output)
	require.NoError(t, err)
	for want, err := range map[string]error{
		"cluster.Start: invalid argument: the client is nil":         errorOf(Start(t.Context(), nil, "none", job)),
		"cluster.Start: invalid argument: the context is nil":        errorOf(Start(noContext, temporalClient, "none", job)),
		"cluster.ReadManifest: invalid argument: the context is nil": errorOf(ReadManifest(noContext, job.Output)),
		"Run.Wait: invalid argument: the context is nil":             errorOf(run.Wait(noContext)),
		"Run.Status: invalid argument: the run is nil":               errorOf(new(Run).Status(t.Context())),
		"Run.Cancel: invalid argument: the run is nil":               (*Run)(nil).Cancel(t.Context()),
	} {
		assert.ErrorIs(t, err, module.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// Running every task of the largest job would take the server hours. So the job runs with
// batches that do nothing, and one whole batch with tasks that do nothing.
func TestTheLargestJobKeepsWithinTemporalsLimits(t *testing.T) {
	t.Parallel()
	const mostEvents, mostBytes = 10_240, 10 << 20 // where the server begins to warn: a fifth of its limits
	var tasks, batched atomic.Int64
	w := worker.New(temporalClient, t.Name(), worker.Options{})
	for _, step := range steps.Names {
		w.RegisterActivityWithOptions(func(context.Context, steps.Task) (steps.Outcome, error) {
			tasks.Add(1)
			return steps.Outcome{Shares: steps.MostTasks, Ranges: steps.MostTasks}, nil
		}, activity.RegisterOptions{Name: taskPrefix + step})
	}
	w.RegisterWorkflowWithOptions(sortWorkflow, workflow.RegisterOptions{Name: sortName})
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context, b batch) error {
		if !workflow.IsReplaying(ctx) {
			batched.Add(int64(b.Count))
		}
		if b.Step == steps.Merge && b.Task.Number == 0 {
			return batchWorkflow(ctx, b)
		}
		return nil
	}, workflow.RegisterOptions{Name: batchName})
	require.NoError(t, w.Start())
	defer w.Stop()

	job := Job{Input: "s3://bucket/" + strings.Repeat("i", mostJobBytes-200), Output: "s3://bucket/largest", Keys: byKey}
	run, err := Start(t.Context(), temporalClient, t.Name(), job)
	require.NoError(t, err)
	_, err = run.Wait(within(t))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, batched.Load(), int64(3*steps.MostTasks))
	assert.EqualValues(t, batchTasks+4, tasks.Load())

	parent := historyOf(t, run.id)
	first := parent.Events[0].GetWorkflowExecutionStartedEventAttributes().FirstExecutionRunId
	for _, h := range []*history.History{parent, historyOf(t, idPrefix+first[len(first)-12:]+" merge 0")} {
		t.Log(len(h.Events), "events,", proto.Size(h), "bytes")
		assert.Less(t, len(h.Events), mostEvents)
		assert.Less(t, proto.Size(h), mostBytes)
	}
}
