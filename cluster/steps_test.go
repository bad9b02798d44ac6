package cluster

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/cluster/internal/sample"
	"github.com/ptxsort/ptxsort/cluster/internal/steps"
	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/module"
)

var byKey = []filesort.Key{{Column: "key"}}

// A driver runs the steps of a job on local folders, without Temporal.
type driver struct {
	t       *testing.T
	job     Job
	in, out string
	plan    steps.Outcome
}

func newDriver(t *testing.T, keys []filesort.Key, taskBytes int64) *driver {
	in, out := t.TempDir(), filepath.Join(t.TempDir(), "sorted rows")
	return &driver{t: t, in: in, out: out, job: Job{Input: "file://" + in, Output: "file://" + out, Keys: keys, TaskBytes: taskBytes}}
}

func (d *driver) attempt(step string, number, memory int) (steps.Outcome, error) {
	engine, err := module.Default()
	require.NoError(d.t, err)
	task := steps.Task{Input: d.job.Input, Output: d.job.Output, Keys: d.job.Keys, TaskBytes: d.job.TaskBytes, Run: "0123456789ab", Number: number}
	return steps.Run(d.t.Context(), step, task, steps.Resources{Engine: engine, Memory: memory})
}

// run has each task of the steps make two attempts at once, one of them short of memory, and then a third.
func (d *driver) run(names ...string) error {
	for _, step := range names {
		for number := range max(1, map[string]int{steps.Sample: d.plan.Shares, steps.Partition: d.plan.Shares, steps.Merge: d.plan.Ranges}[step]) {
			if d.plan.Shares == 0 && (step == steps.Sample || step == steps.Partition) {
				break
			}
			var attempts errgroup.Group
			for _, memory := range []int{12 << 20, 1 << 30} {
				attempts.Go(func() error {
					if _, err := d.attempt(step, number, memory); steps.Final(err) { // the third mends any other
						return err
					}
					return nil
				})
			}
			if err := attempts.Wait(); err != nil {
				return err
			}
			if outcome, err := d.attempt(step, number, 64<<20); err != nil {
				return err
			} else if step == steps.Plan {
				d.plan = outcome
			}
		}
	}
	return nil
}

func TestRangesAreEvenWhateverTheKeys(t *testing.T) {
	t.Parallel()
	for name, shape := range sample.Shapes {
		d := newDriver(t, byKey, 1<<20)
		require.NoError(t, sample.Table{Shape: shape, Files: 3, Rows: 25_000, GroupRows: 3000}.Write(t.Context(), d.job.Input))
		require.NoError(t, d.run(steps.Names...), name)
		m := requireRight(t, d.job)
		require.GreaterOrEqual(t, len(m.Files), 7)
		for i, f := range m.Files {
			assert.Less(t, float64(f.Rows), 1.2*float64(m.Rows)/float64(len(m.Files)), name)
			assert.LessOrEqual(t, f.First[0].Text, f.Last[0].Text)
			assert.True(t, i == 0 || m.Files[i-1].Last[0].Text <= f.First[0].Text)
		}
	}
}

func TestTasksSpillWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	d := newDriver(t, byKey, 0)
	require.NoError(t, sample.Table{Shape: sample.Shapes["skewed"], Files: 2, Rows: 100_000, GroupRows: 5000}.Write(t.Context(), d.job.Input))
	for _, step := range steps.Names {
		_, err := d.attempt(step, 0, 12<<20)
		require.NoError(t, err, step)
	}
	assert.Len(t, requireRight(t, d.job).Files, 1)
}

type order struct {
	Country *string  `parquet:"country,optional,dict"`
	Price   float64  `parquet:"price"`
	Total   [5]byte  `parquet:"total,decimal(2:10)"`
	Tags    []string `parquet:"tags,list"`
	Address *struct {
		Floor *int32 `parquet:"floor,optional"`
	} `parquet:"address,optional"`
}

// writeOrders writes files as pandas would: with categories, and an index that is only a range.
func writeOrders(t *testing.T, dir string) {
	r := rand.New(rand.NewPCG(1, 2))
	for file, n := range []int{700, 0, 1500, 1} {
		rows := make([]order, n)
		for i := range rows {
			o := &rows[i]
			o.Price, o.Total = []float64{math.NaN(), 0, math.Copysign(0, -1), float64(r.IntN(50))}[r.IntN(4)], [5]byte{byte(r.IntN(3) - 1), 4: byte(r.IntN(9))}
			if o.Tags = make([]string, r.IntN(3)); r.IntN(9) > 0 {
				o.Country = new([]string{"se", "de", "ü", "fr"}[r.IntN(file+1)])
			}
			if r.IntN(3) > 0 {
				o.Address = &struct {
					Floor *int32 `parquet:"floor,optional"`
				}{[]*int32{nil, new(r.Int32N(5) - 2)}[r.IntN(2)]}
			}
		}
		pandas := fmt.Sprintf(`{"index_columns":[{"kind":"range","name":"id","start":%d,"stop":%d,"step":2}],"columns":[{"field_name":"country","pandas_type":"categorical"}]}`, 1e4*file, 1e4*file+2*n)
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "year=2025"), 0o700))
		require.NoError(t, parquet.WriteFile(filepath.Join(dir, "year=2025", sample.Name(file)), rows, parquet.MaxRowsPerRowGroup(200),
			parquet.Compression(&parquet.Zstd), parquet.KeyValueMetadata("pandas", pandas), parquet.KeyValueMetadata("day", fmt.Sprint(file/3))))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "_SUCCESS"), nil, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "year=2025", ".00000.parquet.crc"), []byte("crc"), 0o600))
}

func TestEveryKindOfKeyAndMetadata(t *testing.T) {
	t.Parallel()
	for by, first := range map[string][]Value{
		"country,-price":                   {{"text", "de"}, {"number", "49"}},
		"address.floor:nulls-first,-total": {{"null", ""}, {"hex", "0100000008"}},
		"-id":                              {{"number", "30000"}},
	} {
		keys, err := filesort.ParseKeys(by)
		require.NoError(t, err)
		d := newDriver(t, keys, 3000)
		writeOrders(t, d.in)
		require.NoError(t, d.run(steps.Names...))
		assert.Greater(t, d.plan.Shares, 2)
		assert.Equal(t, []string{`year=2025/00003.parquet: its metadata "day" differs, and the output has the first input's`}, d.plan.Warnings)
		assert.Equal(t, first, requireRight(t, d.job).Files[0].First, by)
	}
}

func TestThePlanRefuses(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(d *driver){
		"there are no files in the folder": func(d *driver) { require.NoError(t, os.Remove(d.in+"/00000.parquet")) },
		"no such file":                     func(d *driver) { require.NoError(t, os.RemoveAll(d.in)) },
		"notes.csv: damaged":               func(d *driver) { require.NoError(t, os.WriteFile(d.in+"/notes.csv", []byte("a,b\n1,2\n"), 0o600)) },
		`00000.parquet: no column "kee"`:   func(d *driver) { d.job.Keys = []filesort.Key{{Column: "kee"}} },
		"and the limit is 100000":          func(d *driver) { d.job.TaskBytes = 1 },
		"is not empty: it has old/a":       func(d *driver) { require.NoError(t, open(t, d.job.Output).WriteAll(t.Context(), "old/a", nil, nil)) },
	} {
		d := newDriver(t, byKey, 0)
		require.NoError(t, sample.Table{Shape: sample.Shapes["uniform"], Files: 1, Rows: 2000, GroupRows: 500}.Write(t.Context(), d.job.Input))
		spoil(d)
		before := namesIn(t, d.job.Output)
		err := d.run(steps.Plan)
		assert.ErrorContains(t, err, cause)
		assert.True(t, steps.Final(err), cause)
		require.NoError(t, d.run(steps.Clean))
		assert.Equal(t, before, namesIn(t, d.job.Output))
	}
}

func TestDamageBetweenTheStepsIsNoticed(t *testing.T) {
	t.Parallel()
	d := newDriver(t, byKey, 110_000)
	require.NoError(t, sample.Table{Shape: sample.Shapes["uniform"], Files: 1, Rows: 2001, GroupRows: 500}.Write(t.Context(), d.job.Input))
	require.NoError(t, d.run(steps.Plan, steps.Sample, steps.Choose, steps.Partition))
	partition := d.out + "/_work-0123456789ab.partition-000001"
	sound, err := os.ReadFile(partition)
	require.NoError(t, err)
	damaged := slices.Clone(sound)
	damaged[5000]++
	require.NoError(t, os.WriteFile(partition, damaged, 0o600))
	assert.ErrorContains(t, d.run(steps.Merge), "partition-000001: it does not match its index")

	require.NoError(t, os.WriteFile(partition, sound, 0o600))
	require.NoError(t, d.run(steps.Merge))
	receipts, err := filepath.Glob(d.out + "/*receipt*")
	require.NoError(t, err)
	require.NoError(t, os.Remove(receipts[0]))
	require.NoError(t, os.Link(receipts[1], receipts[0]))
	assert.ErrorContains(t, d.run(steps.Commit), "rows, and the input 2001")
	assert.NotContains(t, strings.Join(namesIn(t, d.job.Output), " "), steps.ManifestName)
}

func TestAnUploadThatBrokeOffIsWrittenAgain(t *testing.T) {
	t.Parallel()
	d := newDriver(t, byKey, 0)
	require.NoError(t, sample.Table{Shape: sample.Shapes["uniform"], Files: 1, Rows: 100, GroupRows: 100}.Write(t.Context(), d.job.Input))
	for _, step := range steps.Names[:len(steps.Names)-1] {
		before := namesIn(t, d.job.Output)
		require.NoError(t, d.run(step))
		name := slices.DeleteFunc(namesIn(t, d.job.Output), func(name string) bool { return slices.Contains(before, name) || strings.Contains(name, "receipt") })[0]
		require.NoError(t, os.Truncate(filepath.Join(d.out, name), 50))
		_, err := d.attempt(step, 0, 64<<20)
		assert.ErrorContains(t, err, name+" unfinished")
		assert.False(t, steps.Final(err))
		require.NoError(t, d.run(step))
	}
	require.NoError(t, d.run(steps.Clean))
	requireRight(t, d.job)
}

func TestFoldersMayBeLinks(t *testing.T) {
	t.Parallel()
	d, links := newDriver(t, byKey, 0), t.TempDir()
	require.NoError(t, sample.Table{Shape: sample.Shapes["uniform"], Files: 1, Rows: 100, GroupRows: 100}.Write(t.Context(), d.job.Input))
	require.NoError(t, errors.Join(os.Mkdir(d.out, 0o700), os.Symlink(d.in, links+"/in"), os.Symlink(d.out, links+"/out")))
	d.job.Input, d.job.Output = "file://"+links+"/in", "file://"+links+"/out"
	require.NoError(t, d.run(steps.Names...))
	assert.EqualValues(t, 100, requireRight(t, d.job).Rows)
}

func TestASubfolderThatCannotBeReadIsNotSkipped(t *testing.T) {
	t.Parallel()
	d := newDriver(t, byKey, 0)
	require.NoError(t, sample.Table{Shape: sample.Shapes["uniform"], Files: 1, Rows: 100, GroupRows: 100}.Write(t.Context(), d.job.Input))
	require.NoError(t, os.Mkdir(d.in+"/closed", 0))
	if _, err := os.ReadDir(d.in + "/closed"); err == nil {
		t.Skip("this user can read any folder")
	}
	assert.ErrorIs(t, d.run(steps.Plan), os.ErrPermission)
}
