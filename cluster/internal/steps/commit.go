package steps

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"gocloud.dev/blob"

	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// The manifest's name, and the number of the format that docs/cluster.md describes.
const (
	ManifestName   = "_manifest.json"
	ManifestFormat = 1
)

// A Manifest lists the files of a finished job.
type Manifest struct {
	Format int    `json:"format"`
	Run    string `json:"run"`
	Keys   []Key  `json:"keys"`
	Rows   int64  `json:"rows"`
	Files  []File `json:"files"`
}

// A Key is a filesort.Key.
type Key struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending"`
	NullsFirst bool   `json:"nulls_first"`
}

// A File is one range. First and Last are the keys of those rows, each by its kind; a null is nil.
type File struct {
	Name  string              `json:"name"`
	Rows  int64               `json:"rows"`
	First []map[string]string `json:"first,omitempty"`
	Last  []map[string]string `json:"last,omitempty"`
}

func byKind(keys []parquetio.KeyValue) []map[string]string {
	values := make([]map[string]string, len(keys))
	for i, key := range keys {
		if key.Kind != "" {
			values[i] = map[string]string{key.Kind: key.Value}
		}
	}
	return values
}

// commit makes the result visible.
func (a *attempt) commit(ctx context.Context) error {
	if done, err := a.committed(ctx); done || err != nil {
		return err
	}
	m := Manifest{Format: ManifestFormat, Run: a.Run, Files: make([]File, a.plan.Ranges)}
	for _, key := range a.Keys {
		m.Keys = append(m.Keys, Key(key))
	}
	err := forEach(ctx, len(m.Files), requests, func(ctx context.Context, i int) error {
		r, err := load[receipt](ctx, a, a.work(receiptObject, i))
		if err != nil {
			return err
		}
		m.Files[i] = File{a.file(i), r.Rows, byKind(r.First), byKind(r.Last)}
		_, err = a.output.Attributes(ctx, a.file(i))
		return missing(err)
	})
	if err != nil {
		return err
	}
	for _, f := range m.Files {
		m.Rows += f.Rows
	}
	if m.Rows != a.plan.Rows {
		return table.Refusef("the output has %d rows, and the input %d", m.Rows, a.plan.Rows)
	}
	if err := a.checkInputs(ctx); err != nil {
		return err
	}

	err = a.output.Create(ctx, ManifestName, "\n}\n", 0, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(m)
	})
	ctx = context.WithoutCancel(ctx) // even a write that failed may have arrived
	switch ours, failure := a.committed(ctx); {
	case failure != nil || !ours && err != nil:
		return errors.Join(err, failure)
	case !ours:
		return table.Refusef("another job has written its result to %s", a.output.Name)
	}
	// A job that gave this attempt up may have failed, and removed the files.
	if there, err := a.output.Exists(ctx, a.file(0)); there || err != nil {
		return err
	}
	return errors.Join(errEnded, a.output.Remove(ctx, ManifestName))
}

// committed reports whether the output has this job's manifest.
func (a *attempt) committed(ctx context.Context) (bool, error) {
	text, err := a.output.ReadAll(ctx, ManifestName)
	if store.IsMissing(err) {
		return false, nil
	}
	var m struct{ Run string }
	return json.Unmarshal(text, &m) == nil && m.Run == a.Run, err
}

// clean removes the plan first, which tells any attempt that is still at work to remove
// its own object.
func (a *attempt) clean(ctx context.Context) (Outcome, error) {
	if err := a.output.Remove(ctx, a.work(planObject, 0)); err != nil {
		return Outcome{}, err
	}
	committed, err := a.committed(ctx)
	if err != nil {
		return Outcome{}, err
	}
	objects, err := a.output.Objects(ctx, "")
	if err != nil {
		return Outcome{}, missing(err)
	}
	objects = slices.DeleteFunc(objects, func(o *blob.ListObject) bool {
		isOurs := strings.HasPrefix(o.Key, a.workPrefix()) || strings.Contains(o.Key, "-"+a.Run+".parquet")
		isUnfinishedManifest := committed && strings.HasPrefix(o.Key, ManifestName+".") // as file:// leaves one
		return !isOurs && !isUnfinishedManifest || committed && strings.HasSuffix(o.Key, ".parquet")
	})
	err = forEach(ctx, len(objects), requests, func(ctx context.Context, i int) error { return a.output.Remove(ctx, objects[i].Key) })
	if late, failure := a.committed(ctx); late && !committed { // a commit that was given up has written meanwhile
		err = errors.Join(err, a.output.Remove(ctx, ManifestName))
	} else {
		err = errors.Join(err, failure)
	}
	return Outcome{Committed: committed}, err
}
