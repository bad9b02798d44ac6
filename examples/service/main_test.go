package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/module"
)

var usual = config{maxBody: 64, timeout: time.Minute, atOnce: 1}

func open(t *testing.T) *module.Engine {
	engine, err := module.Open(module.Observer(count))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, engine.Close()) })
	return engine
}

func post(h http.Handler, path, contentType string, body io.Reader) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodPost, path, body), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	h.ServeHTTP(answer, request)
	return answer
}

func TestAnswers(t *testing.T) {
	const raw = "application/octet-stream"
	h := newHandler(open(t), usual)
	for _, c := range []struct {
		key, contentType, body string
		status                 int
		want                   string
	}{
		{"uint32", "application/x-www-form-urlencoded", "[3,1,2]", 200, "[1,2,3]\n"},
		{"int32", "", "\uFEFF[3,\r\n-1]\r\n", 200, "[-1,3]\n"},
		{"uint64", "", "[18446744073709551615,18446744073709551614]", 200, "[18446744073709551614,18446744073709551615]\n"},
		{"float64", "", "[0.5,-1e300]", 200, "[-1e+300,0.5]\n"},
		{"int64", "", "[]", 200, "[]\n"},
		{"uint32", raw, "\x00\x01\x00\x00\x02\x00\x00\x00", 200, "\x02\x00\x00\x00\x00\x01\x00\x00"},
		{"float32", raw, "\x00\x00\x80\x3f\x01\x00\x80\x7f", 200, "\x01\x00\x80\x7f\x00\x00\x80\x3f"}, // a NaN keeps its bits
		{"uint32", raw, "", 200, ""},
		{"uint32", raw, "12345", 400, "5 bytes are not a whole number of 4-byte keys"},
		{"uint32", "", "[-1]", 400, "not a JSON array of uint32"},
		{"uint32", "", "[1,null]", 400, "null is not a number"},
		{"uint32", "", "", 400, "not a JSON array"},
		{"uint32", raw, strings.Repeat("1", 64), 200, strings.Repeat("1", 64)},
		{"uint32", raw, strings.Repeat("1", 68), 413, "the limit is 64 bytes"},
		{"string", "", "[]", 404, "uint32, int32"},
	} {
		// A MultiReader hides the length, as a chunked request does.
		for _, body := range []io.Reader{strings.NewReader(c.body), io.MultiReader(strings.NewReader(c.body))} {
			got := post(h, "/sort/"+c.key, c.contentType, body)
			assert.Equal(t, c.status, got.Code, "%q", c.body)
			if c.status == http.StatusOK {
				assert.Equal(t, c.want, got.Body.String())
			} else {
				assert.Contains(t, got.Body.String(), c.want)
			}
		}
	}
}

func TestACompressedBodyIsRefused(t *testing.T) {
	request, answer := httptest.NewRequest(http.MethodPost, "/sort/uint32", strings.NewReader("1234")), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("Content-Encoding", "gzip")
	newHandler(open(t), usual).ServeHTTP(answer, request)
	assert.Equal(t, http.StatusUnsupportedMediaType, answer.Code)
	assert.Contains(t, answer.Body.String(), "Content-Encoding")
}

func TestAMissedDeadlineIsUnavailable(t *testing.T) {
	got := post(newHandler(open(t), config{maxBody: 64, timeout: -1, atOnce: 1}), "/sort/uint32", "", strings.NewReader("[2,1]"))
	assert.Equal(t, http.StatusServiceUnavailable, got.Code)
	assert.Contains(t, got.Body.String(), "deadline exceeded")
}

func TestStatisticsArePublished(t *testing.T) {
	h, answer := newHandler(open(t), usual), httptest.NewRecorder()
	post(h, "/sort/uint32", "", strings.NewReader("[2,1]"))
	h.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/debug/vars", nil))
	var vars struct {
		Ptxsort struct {
			Engine struct{ CPUCalls, GPUCalls int }
			Keys   int `json:"cpu_keys"`
		}
	}
	require.NoError(t, json.Unmarshal(answer.Body.Bytes(), &vars))
	assert.Equal(t, 1, vars.Ptxsort.Engine.CPUCalls+vars.Ptxsort.Engine.GPUCalls)
	assert.GreaterOrEqual(t, vars.Ptxsort.Keys, 2*vars.Ptxsort.Engine.CPUCalls)
}

func TestLongBodies(t *testing.T) {
	h := newHandler(open(t), config{maxBody: 2 << 20, timeout: time.Minute, atOnce: 1})
	ones := strings.Repeat("1,", 2*batch)
	assert.Equal(t, "["+ones+"2]\n", post(h, "/sort/int32", "", strings.NewReader("[2,"+ones[:len(ones)-1]+"]")).Body.String())

	got := post(h, "/sort/int32", "", strings.NewReader("["+strings.Repeat("9", 1<<20)+"]"))
	assert.Equal(t, http.StatusBadRequest, got.Code)
	assert.Less(t, got.Body.Len(), 400, "a bad number is not echoed whole")
}

func TestARequestBeyondTheBoundWaitsUnread(t *testing.T) {
	h := newHandler(open(t), config{maxBody: 64, timeout: 50 * time.Millisecond, atOnce: 1})
	slow, sender := io.Pipe()
	var first sync.WaitGroup
	first.Go(func() { post(h, "/sort/int32", "", slow) })
	_, err := io.WriteString(sender, "[1]") // returns once the first request has its place
	require.NoError(t, err)

	body := strings.NewReader("[2,1]")
	assert.Equal(t, http.StatusServiceUnavailable, post(h, "/sort/int32", "", body).Code)
	assert.Equal(t, 5, body.Len())
	sender.Close()
	first.Wait()
}

// The server cancels a request's context when the client closes its sending half.
func TestAClientThatHasFinishedSendingGetsItsAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	answer := httptest.NewRecorder()
	newHandler(open(t), usual).ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodPost, "/sort/int32", strings.NewReader("[2,1]")))
	assert.Equal(t, "[1,2]\n", answer.Body.String())
}

func TestASecondInterruptEndsTheProgram(t *testing.T) {
	if os.Getenv("SERVICE_CHILD") != "" {
		require.NoError(t, run(usual, nil))
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	child.Env = append(os.Environ(), "SERVICE_CHILD=1", "PTXSORT_BACKEND=cpu")
	log, err := child.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	line, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	_, address, _ := strings.Cut(strings.TrimSpace(line), "http://")

	// A request whose body never comes keeps the server from stopping.
	client, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer client.Close()
	_, err = io.WriteString(client, "POST /sort/int32 HTTP/1.1\r\nHost: x\r\nContent-Length: 5\r\nExpect: 100-continue\r\n\r\n")
	require.NoError(t, err)
	_, err = client.Read(make([]byte, 1))
	require.NoError(t, err)
	go func() {
		for child.Process.Signal(os.Interrupt) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	assert.EqualError(t, child.Wait(), "signal: interrupt")
}

// closeWatcher tells when the server stops listening.
type closeWatcher struct {
	net.Listener
	closed func()
}

func (l closeWatcher) Close() error {
	defer l.closed()
	return l.Listener.Close()
}

func TestShutdownFinishesARunningRequest(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	body, sender := io.Pipe()
	sendBody := func() { _, _ = io.WriteString(sender, "[2,1]"); sender.Close() }
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error)
	go func() { served <- serve(ctx, closeWatcher{listener, sendBody}, usual, slog.New(slog.DiscardHandler)) }()

	// The server is told to stop once the handler asks for the body, which is sent
	// only when it has stopped listening.
	trace := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: stop})
	request, err := http.NewRequestWithContext(trace, http.MethodPost, "http://"+listener.Addr().String()+"/sort/int32", body)
	require.NoError(t, err)
	request.Header.Set("Expect", "100-continue")
	answer, err := (&http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute}}).Do(request)
	require.NoError(t, err)
	defer answer.Body.Close()
	got, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	assert.Equal(t, "[1,2]\n", string(got))
	assert.NoError(t, <-served)
}

func TestBadSettingsAreNamed(t *testing.T) {
	assert.ErrorContains(t, run(usual, []string{"8080"}), `unexpected argument "8080"`)
	assert.ErrorContains(t, run(config{timeout: time.Second}, nil), "-maxbody")
	assert.ErrorContains(t, run(config{maxBody: 1, timeout: time.Second, memory: -1, atOnce: 1}, nil), "memory limit -1")
}
