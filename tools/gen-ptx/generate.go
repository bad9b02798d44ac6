package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptxsort/ptxsort/internal/manifest"
)

// generate builds a job and writes its files. It writes none unless everything
// has compiled.
func generate(j job) error {
	if err := j.complete(); err != nil {
		return err
	}
	compiler, err := findNvcc(&j)
	if err != nil {
		return err
	}
	families, err := buildFamilies(compiler)
	if err != nil {
		return fmt.Errorf("%s: %w", j.source, err)
	}
	images := map[string][]byte{}
	for _, f := range families {
		for name, image := range f.images() {
			images[j.path(name)] = image
		}
	}
	sums, err := sumFiles(compiler, images)
	if err != nil {
		return err
	}
	goFiles, err := writeGo(&j, families, sums)
	if err != nil {
		return fmt.Errorf("%s: %w", j.source, err)
	}
	if err := checkReplaceable(j.dir, goFiles); err != nil {
		return err
	}

	previous, _ := os.ReadFile(j.path(j.launcherFile())) // none, the first time
	for name, image := range images {
		if err := writeImage(name, image, j.builtin); err != nil {
			return err
		}
	}
	for name, text := range goFiles {
		if err := writeFile(j.path(name), text); err != nil {
			return err
		}
	}
	return removeLeftovers(&j, manifest.ReadSums(previous), images)
}

// removeLeftovers deletes the images that the previous run wrote and this one did not.
func removeLeftovers(j *job, previous []manifest.Sum, images map[string][]byte) error {
	for _, sum := range previous {
		name := j.path(path.Join(j.imageDir(), path.Base(sum.Path)))
		if strings.HasSuffix(name, ".zst") && images[name] == nil {
			if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// sumFiles returns the sums of the sources that were compiled, and of the images.
// Headers that are known only by an absolute path, such as the toolkit's, belong
// to the machine rather than the project, and are left out.
func sumFiles(c *nvcc, images map[string][]byte) ([]manifest.Sum, error) {
	sums := map[string]manifest.Sum{}
	goDir, err := filepath.Abs(c.job.launcherDir())
	if err != nil {
		return nil, err
	}
	add := func(file string, content []byte) error {
		file, err := filepath.Abs(file)
		if err != nil {
			return err
		}
		name, isHeader := strings.CutPrefix(file, filepath.Join(c.headers, "ptxsort")+string(filepath.Separator))
		if isHeader {
			name = manifest.HeaderPrefix + name
		} else if name, err = filepath.Rel(goDir, file); err != nil {
			return err
		}
		sums[name] = manifest.SumOf(filepath.ToSlash(name), content)
		return nil
	}

	for name := range c.included {
		if filepath.IsAbs(name) && !strings.HasPrefix(name, c.headers) {
			continue
		}
		// A #line directive can name a file that is not there.
		if content, err := os.ReadFile(c.job.path(name)); err == nil {
			if err := add(c.job.path(name), content); err != nil {
				return nil, err
			}
		}
	}
	for name, image := range images {
		if err := add(name, image); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b manifest.Sum) int { return strings.Compare(a.Path, b.Path) }), nil
}
