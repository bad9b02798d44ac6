package cluster

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/cluster/internal/local"
	"github.com/ptxsort/ptxsort/cluster/internal/sample"
	"github.com/ptxsort/ptxsort/cluster/internal/steps"
)

// A trial is a job with a queue and workers of its own. Those reach the store through a
// proxy, at which the test can step in.
type trial struct {
	t           *testing.T
	queue       string
	job, direct Job  // direct passes no proxy
	whole       bool // the proxy receives each request whole before it acts

	mu      sync.Mutex
	trigger *regexp.Regexp
	act     func()
	done    chan struct{}
}

var smallTable = sample.Table{Shape: sample.Shapes["skewed"], Files: 3, Rows: 4000, GroupRows: 1000}

func newTrial(t *testing.T, table sample.Table) *trial {
	j := &trial{t: t, queue: strings.NewReplacer("/", "-", " ", "-").Replace(t.Name())}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s3Server.Address})
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		act, done := j.takeAction(r.Method + " " + r.URL.Path)
		defer close(done)
		if j.whole {
			body, _ := io.ReadAll(r.Body) // whose error the store would report
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		act()
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	at := func(address string) Job {
		return Job{Input: local.URL(address, j.queue+"/in"), Output: local.URL(address, j.queue+"/out"), Keys: byKey, TaskBytes: 320_000, Silence: 4 * time.Second}
	}
	j.job, j.direct = at(server.Listener.Addr().String()), at(s3Server.Address)
	require.NoError(t, table.Write(t.Context(), j.direct.Input))
	return j
}

// on has act called before the first request that matches, such as "PUT .*manifest". The
// result is closed once that request has ended.
func (j *trial) on(request string, act func()) <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.trigger, j.act, j.done = regexp.MustCompile(request), act, make(chan struct{})
	return j.done
}

func (j *trial) takeAction(request string) (act func(), done chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.trigger == nil || !j.trigger.MatchString(request) {
		return func() {}, make(chan struct{})
	}
	j.trigger = nil
	return j.act, j.done
}

func (j *trial) await(done <-chan struct{}) {
	select {
	case <-done:
	case <-within(j.t).Done():
		require.FailNow(j.t, "the request never came")
	}
}

func (j *trial) command(args ...string) *exec.Cmd {
	c := exec.CommandContext(within(j.t), program, append([]string{args[0], "-queue", j.queue}, args[1:]...)...)
	c.Env = append(os.Environ(), "TEMPORAL_ADDRESS="+temporalServer.Address, "TEMPORAL_CONFIG_FILE="+os.DevNull)
	return c
}

func (j *trial) startWorker(environment ...string) *os.Process {
	var log bytes.Buffer
	c := j.command("worker", "-cpu", "-memory", "512MiB", "-spill", j.t.TempDir())
	c.Env, c.Stderr = append(c.Env, environment...), &log
	require.NoError(j.t, c.Start())
	j.t.Cleanup(func() {
		_, _ = c.Process.Kill(), c.Wait()
		assert.NotContains(j.t, log.String(), local.Environment["AWS_SECRET_ACCESS_KEY"])
		if j.t.Failed() {
			j.t.Log(log.String())
		}
	})
	return c.Process
}

func (j *trial) start() *Run {
	run, err := Start(j.t.Context(), temporalClient, j.queue, j.job)
	require.NoError(j.t, err)
	return run
}

func (j *trial) requireSuccess(run *Run) {
	result, err := run.Wait(within(j.t))
	require.NoError(j.t, err)
	m := requireRight(j.t, j.direct)
	assert.Equal(j.t, Result{Rows: m.Rows, Files: len(m.Files)}, result)
}

func (j *trial) requireNothingWritten() {
	_, err := ReadManifest(j.t.Context(), j.direct.Output)
	assert.ErrorIs(j.t, err, fs.ErrNotExist)
	assert.Empty(j.t, namesIn(j.t, j.direct.Output))
}

// The requests with which each step ends a task.
var lastRequests = map[string]string{
	steps.Plan: "PUT .*plan", steps.Sample: "PUT .*sample-000001", steps.Choose: "PUT .*splitters", steps.Partition: "PUT .*partition-000002",
	steps.Merge: "PUT .*receipt-000001", steps.Commit: "PUT .*manifest", steps.Clean: "DELETE .*partition-000001",
}

func TestAWorkerIsKilledInEachStep(t *testing.T) {
	t.Parallel()
	for step, request := range lastRequests {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			j := newTrial(t, smallTable)
			first := j.startWorker()
			killed := j.on(request, func() { assert.NoError(t, first.Kill()) })
			run := j.start()
			j.await(killed)
			j.startWorker()
			j.requireSuccess(run)
		})
	}
}

func TestAnAttemptThatOutlivesItsJobDoesNoHarm(t *testing.T) {
	t.Parallel()
	for _, request := range []string{"PUT .*partition-000001", "PUT .*part-000001"} {
		t.Run(strings.Trim(request, "PUT .*-01"), func(t *testing.T) {
			t.Parallel()
			j, ended := newTrial(t, smallTable), make(chan struct{})
			j.whole = true
			first, stopped := j.startWorker(), make(chan struct{})
			written := j.on(request, func() {
				assert.NoError(t, first.Signal(syscall.SIGSTOP))
				close(stopped)
				<-ended
			})
			run := j.start()
			j.await(stopped)
			j.startWorker()
			_, err := run.Wait(within(t))
			close(ended)
			j.await(written)
			checked := j.on("GET .*manifest", func() {})
			require.NoError(t, errors.Join(err, first.Signal(syscall.SIGCONT)))
			j.await(checked)
			require.Eventually(t, func() bool { return len(namesIn(t, j.direct.Output)) == 5 }, time.Minute, 100*time.Millisecond)
			j.requireSuccess(run)
		})
	}
}

func TestAServerIsAwayForAWhile(t *testing.T) {
	for name, server := range map[string]*local.Server{"temporal": temporalServer, "store": s3Server} {
		t.Run(name, func(t *testing.T) {
			j := newTrial(t, smallTable)
			j.startWorker()
			away := j.on("PUT .*partition-000001", server.Kill)
			run := j.start()
			j.await(away)
			time.Sleep(5 * time.Second) // longer than a task may be silent, or a request is repeated
			require.NoError(t, server.Start(t.Context()))
			j.requireSuccess(run)
		})
	}
}

func TestShapesOfInput(t *testing.T) {
	t.Parallel()
	for name, table := range map[string]sample.Table{
		"equal":  {Shape: sample.Shapes["equal"], Files: 2, Rows: 6000, GroupRows: 1000},
		"sorted": {Shape: sample.Shapes["sorted"], Files: 12, Rows: 1000, GroupRows: 1000},
		"empty":  {Files: 2, GroupRows: 1},
	} {
		t.Run(name, func(t *testing.T) {
			j := newTrial(t, table)
			j.startWorker()
			j.startWorker()
			j.requireSuccess(j.start())
		})
	}
}

func TestABadInputFailsTheJobAtOnceByName(t *testing.T) {
	t.Parallel()
	const name = "00001.parquet"
	rewrite := func(j *trial, change func(file []byte) []byte) func() {
		return func() {
			folder := open(j.t, j.direct.Input)
			file, err := folder.ReadAll(j.t.Context(), name)
			assert.NoError(j.t, errors.Join(err, folder.WriteAll(j.t.Context(), name, change(file), nil)))
		}
	}
	flip := func(file []byte) []byte { file[len(file)/2]++; return file }
	for title, c := range map[string]struct {
		spoil func(j *trial)
		cause string
	}{
		"truncated": {func(j *trial) { rewrite(j, func(file []byte) []byte { return file[:9999] })() }, "damaged: it is truncated"},
		"damaged":   {func(j *trial) { rewrite(j, flip)() }, `column "key": damaged`},
		"schema": {func(j *trial) {
			rewrite(j, func([]byte) []byte {
				var file bytes.Buffer
				assert.NoError(j.t, parquet.Write(&file, []struct{ Other int }{{1}}))
				return file.Bytes()
			})()
		}, "it has the column"},
		"changed early": {func(j *trial) { j.on("PUT .*splitters", rewrite(j, flip)) }, "it changed during the job"},
		"changed late":  {func(j *trial) { j.on("PUT .*receipt", rewrite(j, flip)) }, "it changed during the job"},
		"removed": {func(j *trial) {
			j.on("PUT .*plan", func() { assert.NoError(j.t, open(j.t, j.direct.Input).Delete(j.t.Context(), name)) })
		}, "it was removed during the job"},
	} {
		t.Run(title, func(t *testing.T) {
			j := newTrial(t, smallTable)
			c.spoil(j)
			j.startWorker()
			run := j.start()
			_, err := run.Wait(within(t))
			assert.ErrorContains(t, err, "Run.Wait: s3://data/"+j.queue+"/in/"+name+": "+c.cause)
			if title == "damaged" {
				keep(t, "failed", run)
			}
			j.requireNothingWritten()
		})
	}
}

func TestBadCredentialsFailTheJobAtOnce(t *testing.T) {
	t.Parallel()
	j := newTrial(t, smallTable)
	j.startWorker("AWS_SECRET_ACCESS_KEY=wrong")
	_, err := j.start().Wait(within(t))
	assert.ErrorContains(t, err, "403")
}

func TestACommitThatOutlivesItsFailedJobLeavesNoManifest(t *testing.T) {
	t.Parallel()
	j, stopped, ended := newTrial(t, smallTable), make(chan struct{}), make(chan struct{})
	j.whole = true
	first := j.startWorker()
	written := j.on("PUT .*manifest", func() {
		assert.NoError(t, errors.Join(first.Signal(syscall.SIGSTOP), open(t, j.direct.Input).Delete(t.Context(), sample.Name(0))))
		close(stopped)
		<-ended
	})
	run := j.start()
	j.await(stopped)
	j.startWorker()
	_, err := run.Wait(within(t))
	assert.ErrorContains(t, err, "removed during the job")
	close(ended)
	j.await(written)
	removed := j.on("DELETE .*manifest", func() {})
	require.NoError(t, first.Signal(syscall.SIGCONT))
	j.await(removed)
	j.requireNothingWritten()
}

func TestCancellingCleansUp(t *testing.T) {
	t.Parallel()
	j, held, cancelled := newTrial(t, smallTable), make(chan struct{}), make(chan struct{})
	j.startWorker()
	j.on("PUT .*part-000002", func() {
		close(held)
		<-cancelled
		panic(http.ErrAbortHandler) // its worker has long given it up
	})
	run := j.start()
	j.await(held)
	require.Eventually(t, func() bool {
		status, _ := run.Status(t.Context())
		return status == Status{Step: steps.Merge, Done: 3, Tasks: 4}
	}, time.Minute, 100*time.Millisecond)
	output, err := j.command("sort", "-by", "key", "-o", j.job.Output, j.job.Input).CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "a job is already writing to s3://data/"+j.queue+"/out/")

	output, err = j.command("sort", "-cancel", "-o", j.direct.Output).CombinedOutput()
	close(cancelled)
	require.NoError(t, err, "%s", output)
	_, err = run.Wait(t.Context())
	assert.ErrorIs(t, err, context.Canceled)
	keep(t, "cancelled", run)
	j.requireNothingWritten()
}

func TestTheCommandCanBeAttachedToAgain(t *testing.T) {
	t.Parallel()
	j, in, out := newTrial(t, sample.Table{}), t.TempDir(), t.TempDir()
	j.direct.Input, j.direct.Output = "file://"+in, "file://"+out
	require.NoError(t, smallTable.Write(t.Context(), j.direct.Input))
	first := j.command("sort", "-by", "key", "-task-size", "320kB", "-o", out, in)
	var messages bytes.Buffer
	first.Stderr = &messages
	require.NoError(t, first.Start())
	require.Eventually(t, func() bool {
		_, err := temporalClient.DescribeWorkflowExecution(t.Context(), idPrefix+j.direct.Output+"/", "")
		return err == nil
	}, time.Minute, 100*time.Millisecond)
	require.NoError(t, first.Process.Signal(os.Interrupt))
	assert.Error(t, first.Wait())

	j.startWorker()
	output, err := j.command("sort", "-attach", "-o", out).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "sorted 12,000 rows into 4 files\n")
	requireRight(t, j.direct)

	for line, want := range map[string]string{
		"sort -attach -o " + in:                  "there is no job for file://" + in,
		"sort -by key -o " + out:                 "want one input folder",
		"sort -q -by key -o " + out + " " + in:   "is not empty",
		"sort -by key -o " + in + "/a " + in:     "lies within the other",
		"worker -cpu -memory 200MiB -tasks 2":    "needs a memory limit of 311MiB",
		"worker -cpu -spill " + in + "/nothing/": "cannot spill",
	} {
		output, err := j.command(strings.Fields(line)...).CombinedOutput()
		assert.Error(t, err, line)
		assert.Contains(t, string(output), want, line)
	}
	requireRight(t, j.direct)
}
