package main

import (
	"cmp"
	"context"
	"expvar"

	"github.com/ptxsort/ptxsort/module"
)

var published = expvar.NewMap("ptxsort")

// count is the engine's observer. It sums up the calls by where they ran.
func count(_ context.Context, call module.Call) {
	where := cmp.Or(call.Backend, "nowhere")
	published.Add(where+"_calls", 1)
	published.Add(where+"_keys", int64(call.Count))
	published.AddFloat(where+"_seconds", call.Duration.Seconds())
	if call.Err != nil {
		published.Add("errors", 1)
	}
}
