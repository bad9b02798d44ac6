package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxsort/ptxsort/internal/cli"
)

// asCommand, in the environment, has the test binary be the command.
const asCommand = "PTXSORT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

func TestUsage(t *testing.T) {
	for line, want := range map[string]struct {
		code int
		text string
	}{
		"":             {2, "usage: ptxsort COMMAND"},
		"help":         {0, "doctor"},
		"docter":       {2, `there is no command "docter"`},
		"doctor -h":    {0, "-json"},
		"doctor -yaml": {2, "-yaml"},
		"doctor gpu":   {2, `unexpected argument "gpu"`},
	} {
		var out strings.Builder
		assert.Equal(t, want.code, program.Run(t.Context(), strings.Fields(line), cli.Streams{Out: &out, Err: &out}), line)
		assert.Contains(t, out.String(), want.text, line)
	}
}
