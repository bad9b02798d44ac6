package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A child is the command in a process of its own. It reads a pipe that never ends, so
// it is still at work whenever a signal comes.
type child struct {
	*exec.Cmd
	said  bytes.Buffer
	input *ipc.Writer
}

var oneKey = arrow.NewSchema([]arrow.Field{{Name: "k", Type: arrow.PrimitiveTypes.Int64}}, nil)

func startChild(t *testing.T, dir, line string) *child {
	self, err := os.Executable()
	require.NoError(t, err)
	c := &child{Cmd: exec.CommandContext(t.Context(), self, strings.Fields(line)...)}
	c.Dir, c.Env, c.Stderr = dir, append(os.Environ(), asCommand+"=1", "PTXSORT_BACKEND=cpu"), &c.said
	pipe, err := c.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, c.Start())
	c.input = ipc.NewWriter(pipe, ipc.WithSchema(oneKey))
	return c
}

// feedUntilItWrites sends rows until the child has bytes in an open file under dir.
func (c *child) feedUntilItWrites(t *testing.T, dir string) {
	const rows, mostBatches = 1 << 15, 4000 // a gigabyte
	builder := array.NewRecordBuilder(memory.DefaultAllocator, oneKey)
	builder.Field(0).AppendEmptyValues(rows)
	zeros := builder.NewRecordBatch()
	for batches := 0; !c.hasWrittenUnder(dir); batches++ {
		require.Less(t, batches, mostBatches, "nothing is written under %s", dir)
		require.NoError(t, c.input.Write(zeros))
	}
}

// hasWrittenUnder asks /proc, which also sees files without a name.
func (c *child) hasWrittenUnder(dir string) bool {
	open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", c.Process.Pid))
	for _, link := range open {
		path, _ := os.Readlink(link)
		if info, err := os.Stat(link); err == nil && strings.HasPrefix(path, dir+"/") && info.Size() > 0 {
			return true
		}
	}
	return false
}

func TestSignalsLeaveNothingBehind(t *testing.T) {
	for _, c := range []struct {
		name, line, busy string
		signal           os.Signal
	}{
		{"Ctrl-C while spilling", "sort -spill spill -o out/old", "spill", os.Interrupt},
		{"kill -9 while spilling", "sort -spill spill -o out/old", "spill", os.Kill},
		{"Ctrl-C while writing", "merge -o out/old", "out", os.Interrupt},
		{"kill -9 while writing", "merge -o out/old", "out", os.Kill},
		{"Ctrl-C while writing a folder", "merge -file-size 1MB -o out/new", "out", os.Interrupt},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, err := filepath.EvalSymlinks(t.TempDir())
			require.NoError(t, err)
			if file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o600); err == nil {
				require.NoError(t, file.Close())
			} else if c.signal == os.Kill {
				t.Skip("this file system has no files without a name: ", err)
			}
			require.NoError(t, os.Mkdir(dir+"/spill", 0o700))
			require.NoError(t, os.Mkdir(dir+"/out", 0o700))
			require.NoError(t, os.WriteFile(dir+"/out/old", []byte("old"), 0o600))

			child := startChild(t, dir, c.line+" -by k -memory 128MiB -")
			child.feedUntilItWrites(t, dir+"/"+c.busy)
			require.NoError(t, child.Process.Signal(c.signal))
			if err := child.Wait(); c.signal == os.Kill {
				assert.EqualError(t, err, "signal: killed")
			} else {
				assert.EqualError(t, err, "exit status 1")
				assert.Contains(t, child.said.String(), "interrupt")
			}

			left, err := filepath.Glob(dir + "/*/*") // which matches hidden names too
			require.NoError(t, err)
			assert.Equal(t, []string{dir + "/out/old"}, left)
			old, err := os.ReadFile(dir + "/out/old")
			require.NoError(t, err)
			assert.Equal(t, "old", string(old))
		})
	}
}
