package cluster

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/cluster/internal/local"
	"github.com/ptxsort/ptxsort/cluster/internal/steps"
	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/filesort"
)

// The tests share real servers, and fail without them. Those that stop one are not parallel.
var (
	temporalServer, s3Server *local.Server
	temporalClient           client.Client
	program                  string // the command, which is also every worker
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // they mostly wait; the command line overrules it
	if err := withServers(m.Run); err != nil {
		fmt.Println("FAIL:", err)
		os.Exit(1)
	}
}

func withServers(run func() int) error {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ptxsort-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	temporalServer, program = local.Temporal(dir), filepath.Join(dir, "ptxsort-cluster")
	if s3Server, err = local.S3(dir); err != nil {
		return err
	}
	defer temporalServer.Kill()
	defer s3Server.Kill()
	var starting errgroup.Group
	starting.Go(func() error { return temporalServer.Start(ctx) })
	starting.Go(func() error { return s3Server.Start(ctx) })
	starting.Go(func() error {
		if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "./cmd/ptxsort-cluster").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	})
	if err := starting.Wait(); err != nil {
		return err
	}
	if temporalClient, err = client.Dial(client.Options{HostPort: temporalServer.Address, Logger: local.Silent}); err != nil {
		return err
	}
	defer temporalClient.Close()
	if run() != 0 {
		return errors.New("a test failed")
	}
	return nil
}

// within returns a context that ends well after anything that a test waits for.
func within(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func open(t *testing.T, url string) *store.Folder {
	u, err := store.Parse(url)
	require.NoError(t, err)
	folder, err := store.Open(t.Context(), *u, true)
	require.NoError(t, err)
	t.Cleanup(func() { folder.Close() })
	return folder
}

func namesIn(t *testing.T, url string) (names []string) {
	objects, err := open(t, url).Objects(t.Context(), "")
	require.NoError(t, err)
	for _, o := range objects {
		names = append(names, o.Key)
	}
	return names
}

// A content is what parquet-go finds in some files: the first's description, and all their rows.
type content struct {
	description string
	rows        []string
}

func (c *content) add(t *testing.T, file []byte) {
	f, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	description := fmt.Sprint(f.Schema(), f.Metadata().KeyValueMetadata)
	if c.description == "" {
		c.description = description
	}
	require.Equal(t, c.description, description)
	for _, group := range f.RowGroups() {
		_, err := parquet.CopyRows(parquet.RowWriterFunc(func(rows []parquet.Row) (int, error) {
			for _, row := range rows {
				var text []byte
				for _, v := range row {
					text = v.AppendBytes(append(text, '|', byte(v.RepetitionLevel()), byte(v.DefinitionLevel())))
				}
				c.rows = append(c.rows, string(text))
			}
			return len(rows), nil
		}), group.Rows())
		require.NoError(t, err)
	}
}

// sortedOnOneMachine returns what filesort makes of a job's inputs.
func sortedOnOneMachine(t *testing.T, job Job) (c content) {
	dir, folder := t.TempDir(), open(t, job.Input)
	var inputs []string
	for i, name := range namesIn(t, job.Input) {
		if strings.HasSuffix(name, ".parquet") && !strings.HasPrefix(name, "_") {
			file, err := folder.ReadAll(t.Context(), name)
			require.NoError(t, err)
			inputs = append(inputs, filepath.Join(dir, fmt.Sprint(i)))
			require.NoError(t, os.WriteFile(inputs[len(inputs)-1], file, 0o600))
		}
	}
	require.NoError(t, filesort.Sort(t.Context(), dir+"/sorted", inputs, job.Keys, filesort.Warn(func(string) {})))
	file, err := os.ReadFile(dir + "/sorted")
	require.NoError(t, err)
	c.add(t, file)
	return c
}

// requireRight requires that the output holds the manifest and its files alone, and in them
// exactly what filesort writes.
func requireRight(t *testing.T, job Job) *Manifest {
	t.Helper()
	m, err := ReadManifest(t.Context(), job.Output)
	require.NoError(t, err)
	want, got, names, folder := sortedOnOneMachine(t, job), content{}, []string{steps.ManifestName}, open(t, job.Output)
	for _, f := range m.Files {
		file, err := folder.ReadAll(t.Context(), f.Name)
		require.NoError(t, err)
		before := len(got.rows)
		got.add(t, file)
		assert.EqualValues(t, len(got.rows)-before, f.Rows)
		names = append(names, f.Name)
	}
	assert.Equal(t, names, namesIn(t, job.Output))
	assert.Equal(t, job.Keys, m.Keys)
	assert.EqualValues(t, len(want.rows), m.Rows)
	assert.Equal(t, want.description, got.description)
	require.True(t, slices.Equal(want.rows, got.rows), "the rows differ from those of filesort")
	return m
}
