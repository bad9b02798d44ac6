// Package store is a folder of an object store, with objects that are written once.
package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	awshttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/fileblob" // file://
	_ "gocloud.dev/blob/gcsblob"  // gs://
	_ "gocloud.dev/blob/s3blob"   // s3://
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
)

// A Folder is the objects under a prefix, named from there on.
type Folder struct {
	*blob.Bucket
	Name string
	dir  string // the path of a local folder
}

// Open opens the folder of a URL from [Parse]. A local one is made if create is set.
func Open(ctx context.Context, u url.URL, create bool) (_ *Folder, err error) {
	name, prefix, dir := Name(&u), strings.TrimPrefix(u.Path, "/"), ""
	if u.Scheme == "file" {
		if create {
			err = os.MkdirAll(u.Path, 0o777)
		}
		if err == nil {
			dir, err = filepath.EvalSymlinks(u.Path) // a link would list as empty
		}
		if err != nil {
			return nil, err
		}
		// There is no file of attributes beside each object, and renames stay in the folder.
		prefix, u.Path, u.RawQuery = "", filepath.ToSlash(dir), "metadata=skip&no_tmp_dir=true"
	} else {
		u.Path = ""
	}
	const validation = "response_checksum_validation"
	if query := u.Query(); u.Scheme == "s3" && !query.Has(validation) { // or else each read of a range prints that it has no checksum
		query.Set(validation, "when_required")
		u.RawQuery = query.Encode()
	}
	bucket, err := blob.OpenBucket(ctx, u.String())
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", name, err)
	}
	return &Folder{blob.PrefixedBucket(bucket, prefix), name, dir}, nil
}

// CheckReadable fails on a local subfolder that cannot be read, which a listing would skip.
func (f *Folder) CheckReadable(hidden func(name string) bool) error {
	if f.dir == "" {
		return nil
	}
	return fs.WalkDir(os.DirFS(f.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil && (name == "." || !hidden(name)) {
			return fmt.Errorf("listing %s: %w", f.Name, err)
		}
		return nil
	})
}

// IsRefused reports whether err is for lack of permission, or for bad credentials.
func IsRefused(err error) bool {
	status := 0
	if aws, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		status = aws.HTTPStatusCode()
	} else if google, ok := errors.AsType[*googleapi.Error](err); ok {
		status = google.Code
	}
	return status == http.StatusUnauthorized || status == http.StatusForbidden || errors.Is(err, fs.ErrPermission)
}

// IsMissing reports whether err says that an object or a folder is not there.
func IsMissing(err error) bool {
	return (gcerrors.Code(err) == gcerrors.NotFound || errors.Is(err, fs.ErrNotExist)) && !IsRefused(err)
}

// Objects lists the objects whose names begin with prefix, in the order of their names.
func (f *Folder) Objects(ctx context.Context, prefix string) ([]*blob.ListObject, error) {
	var objects []*blob.ListObject
	for list := f.List(&blob.ListOptions{Prefix: prefix}); ; {
		o, err := list.Next(ctx)
		switch {
		case errors.Is(err, io.EOF):
			slices.SortFunc(objects, func(a, b *blob.ListObject) int { return strings.Compare(a.Key, b.Key) })
			return objects, nil
		case errors.Is(err, fs.ErrNotExist): // which is not about the folder
			return nil, fmt.Errorf("listing %s: a file was renamed or removed meanwhile", f.Name)
		case err != nil:
			return nil, fmt.Errorf("listing %s: %w", f.Name, err)
		case o.Key != "" && !strings.HasSuffix(o.Key, "/"): // or else it marks a folder
			objects = append(objects, o)
		}
	}
}

// LeastUpload is the memory of five of the smallest parts that S3 takes.
const LeastUpload = 25 << 20

// Create makes an object of what write writes, which always has the same ending. If there
// is a whole one already, that stays. Uploading takes about so much memory, and at least [LeastUpload].
func (f *Folder) Create(ctx context.Context, name, ending string, memory int, write func(io.Writer) error) error {
	const uploads, leastPart, largestPart, buffer = 4, 5 << 20, 64 << 20, 64 << 10
	writing, abandon := context.WithCancel(ctx)
	defer abandon()
	var local *os.File
	w, err := f.NewWriter(writing, name, &blob.WriterOptions{
		IfNotExist: true, DisableContentTypeDetection: true,
		MaxConcurrency: uploads, BufferSize: max(leastPart, min(memory/(uploads+1), largestPart)),
		BeforeWrite: func(as func(any) bool) error { as(&local); return nil },
	})
	if err != nil {
		return fmt.Errorf("writing %s%s: %w", f.Name, name, err)
	}
	buffered := bufio.NewWriterSize(w, buffer)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && local != nil {
		err = local.Sync()
	}
	if err != nil {
		abandon()
		_ = w.Close() // which only says so
	} else {
		err = w.Close()
	}
	if gcerrors.Code(err) == gcerrors.FailedPrecondition {
		return f.requireWhole(ctx, name, ending)
	}
	return err
}

// requireWhole removes an object that lacks its ending, so that the next attempt can write
// it. SeaweedFS keeps the start of an upload that breaks off.
func (f *Folder) requireWhole(ctx context.Context, name, ending string) error {
	attributes, err := f.Attributes(ctx, name)
	if err != nil { // as if the other write is still under way
		return err
	}
	var last strings.Builder
	if n := int64(len(ending)); attributes.Size >= n {
		if err := f.CopyRange(ctx, &last, name, attributes.Size-n, n); err != nil || last.String() == ending {
			return err
		}
	}
	return errors.Join(fmt.Errorf("an earlier attempt left %s%s unfinished", f.Name, name), f.Remove(ctx, name))
}

// Remove deletes an object, if it is there.
func (f *Folder) Remove(ctx context.Context, name string) error {
	if err := f.Delete(ctx, name); !IsMissing(err) {
		return err
	}
	return nil
}

// CopyRange writes n bytes of an object to w, from an offset on.
func (f *Folder) CopyRange(ctx context.Context, w io.Writer, name string, offset, n int64) error {
	r, err := f.NewRangeReader(ctx, name, offset, n, nil)
	if err != nil {
		return err
	}
	defer r.Close()
	const buffer = 256 << 10
	copied, err := io.CopyBuffer(w, io.LimitReader(r, n), make([]byte, max(1, min(n, buffer))))
	if err == nil && copied < n {
		return io.ErrUnexpectedEOF
	}
	return err
}

// ReaderAt reads an object with a request for each read. Its errors are of the type
// *fs.PathError, which no decoder takes for damage.
func (f *Folder) ReaderAt(ctx context.Context, name string) io.ReaderAt {
	return readerAt(func(b []byte, offset int64) (int, error) {
		r, err := f.NewRangeReader(ctx, name, offset, int64(len(b)), nil)
		n := 0
		if err == nil {
			defer r.Close()
			n, err = io.ReadFull(r, b)
		}
		if err != nil {
			return n, &fs.PathError{Op: "read", Path: f.Name + name, Err: err}
		}
		return n, nil
	})
}

type readerAt func(b []byte, offset int64) (int, error)

func (r readerAt) ReadAt(b []byte, offset int64) (int, error) { return r(b, offset) }
