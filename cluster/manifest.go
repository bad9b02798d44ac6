package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"

	"github.com/ptxsort/ptxsort/cluster/internal/steps"
	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// A Manifest describes a whole result.
type Manifest struct {
	Keys  []filesort.Key
	Rows  int64
	Files []File // in the order of their rows
}

// A File is one of the Parquet files of a result.
type File struct {
	Name        string // within the folder
	Rows        int64
	First, Last []Value // the keys of those rows; nil if it has none
}

// A Value is one key of a row, as Parquet stores it: a timestamp is a count of its units.
type Value struct {
	Kind string // "number", "text", "hex" for any other bytes, or "null"
	Text string
}

// ReadManifest reads the manifest in a job's output folder. Until the result is whole
// there is none, and the error matches [fs.ErrNotExist].
func ReadManifest(ctx context.Context, output string) (*Manifest, error) {
	m, err := readManifest(ctx, output)
	return m, engine.Named("cluster.ReadManifest", err)
}

func readManifest(ctx context.Context, output string) (*Manifest, error) {
	u, err := store.Parse(output)
	if err := cmp.Or(err, engine.Alive(ctx)); err != nil {
		return nil, err
	}
	folder, err := store.Open(ctx, *u, false)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	text, err := folder.ReadAll(ctx, steps.ManifestName)
	if store.IsMissing(err) {
		return nil, fmt.Errorf("%s%s: %w", folder.Name, steps.ManifestName, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	var stored steps.Manifest
	switch err := json.Unmarshal(text, &stored); {
	case stored.Format > steps.ManifestFormat:
		return nil, engine.Invalidf("%s%s has format %d, and this version reads up to %d: upgrade it", folder.Name, steps.ManifestName, stored.Format, steps.ManifestFormat)
	case err != nil || stored.Format < 1:
		return nil, engine.Invalidf("%s%s is damaged, or is no job's", folder.Name, steps.ManifestName)
	}
	m := &Manifest{Rows: stored.Rows}
	for _, key := range stored.Keys {
		m.Keys = append(m.Keys, filesort.Key(key))
	}
	for _, f := range stored.Files {
		m.Files = append(m.Files, File{f.Name, f.Rows, valuesOf(f.First), valuesOf(f.Last)})
	}
	return m, nil
}

func valuesOf(stored []map[string]string) (values []Value) {
	for _, byKind := range stored {
		value := Value{Kind: "null"}
		for kind, text := range byKind {
			value = Value{kind, text}
		}
		values = append(values, value)
	}
	return values
}
