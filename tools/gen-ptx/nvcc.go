package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ptxsort/ptxsort/internal/manifest"
	"github.com/ptxsort/ptxsort/ptx"
)

// pinnedCUDA builds the library's own images, and is the oldest version that
// knows every architecture. It is counted as the driver counts.
const pinnedCUDA = 12080

const getNvcc = `get CUDA 12.8 from https://developer.nvidia.com/cuda-toolkit-archive, or with
	conda install -c conda-forge cuda-nvcc=12.8
and put its bin folder first on PATH. No GPU is needed, and only generating needs nvcc`

// An nvcc runs the CUDA compiler for one job, through a cache in which a result
// is found by the compiler's version, its flags and the preprocessed input.
type nvcc struct {
	job     *job
	version string // all that nvcc --version says
	cuda    int
	cache   string // folder
	headers string // the folder that holds ptxsort/

	mu       sync.Mutex
	included map[string]bool // every file that the preprocessor read
	warned   map[string]bool
}

func findNvcc(j *job) (*nvcc, error) {
	version, err := exec.Command("nvcc", "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run nvcc, the CUDA compiler (%w): %s", err, getNvcc)
	}
	var major, minor int
	_, release, _ := strings.Cut(string(version), "release ")
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err != nil {
		return nil, fmt.Errorf("nvcc --version names no release: %s", getNvcc)
	}
	c := &nvcc{job: j, version: string(version), cuda: 1000*major + 10*minor, included: map[string]bool{}, warned: map[string]bool{}}
	switch {
	case j.builtin && c.cuda != pinnedCUDA:
		return nil, fmt.Errorf("ptxsort's own images are built with nvcc 12.8, and this is %d.%d: %s", major, minor, getNvcc)
	case c.cuda < pinnedCUDA:
		return nil, fmt.Errorf("nvcc %d.%d is too old: %s", major, minor, getNvcc)
	}

	if c.cache, err = os.UserCacheDir(); err != nil {
		return nil, err
	}
	c.cache = filepath.Join(c.cache, "gen-ptx")
	source, err := filepath.Abs(j.path(j.source))
	if err != nil {
		return nil, err
	}
	// nvcc hands paths to a shell in double quotes, and splits a list of folders at commas.
	for _, path := range append([]string{source, c.cache}, j.includes...) {
		if strings.ContainsAny(path, "$`\"\n") || path != source && strings.Contains(path, ",") {
			return nil, fmt.Errorf("nvcc cannot take the path %q: rename it without $, `, \", commas or line breaks", path)
		}
	}
	return c, c.unpackHeaders()
}

// unpackHeaders puts the library's headers where nvcc can read them, in a folder
// named for their content, so that several versions of gen-ptx can run at once.
func (c *nvcc) unpackHeaders() error {
	var names []string
	var texts [][]byte
	err := fs.WalkDir(ptx.Headers(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(ptx.Headers(), name)
		names, texts = append(names, name), append(texts, text)
		return err
	})
	c.headers = filepath.Join(c.cache, "include-"+manifest.Digest(fmt.Appendf(nil, "%q%q", names, texts)))
	for i, name := range names {
		err = errors.Join(err, writeFile(filepath.Join(c.headers, "ptxsort", name), texts[i]))
	}
	return err
}

// compile returns what nvcc makes of the job's source. mode selects the kind of
// output, and flags whatever the preprocessor must know too.
func (c *nvcc) compile(ctx context.Context, mode []string, flags ...string) ([]byte, error) {
	flags = slices.Concat([]string{"-std=c++17"}, flags, c.job.nvccFlags)
	input := []string{"-I", c.headers}
	for _, dir := range c.job.includes {
		input = append(input, "-I", dir)
	}
	// The prefix keeps a name that begins with a dash from being a flag.
	if source := c.job.source; filepath.IsAbs(source) {
		input = append(input, source)
	} else {
		input = append(input, "./"+source)
	}

	text, err := c.run(ctx, slices.Concat([]string{"-E"}, flags, input))
	if err != nil {
		return nil, err
	}
	c.noteIncluded(text)
	flags = slices.Concat(mode, flags)
	return c.cached(flags, text, func(_, output string) error {
		_, err := c.run(ctx, slices.Concat(flags, input, []string{"-o", output}))
		return err
	})
}

// assemble turns PTX into a cubin.
func (c *nvcc) assemble(ctx context.Context, text []byte, capability int, flags ...string) ([]byte, error) {
	flags = slices.Concat([]string{"-cubin", fmt.Sprint("-arch=sm_", capability)}, flags, c.job.nvccFlags)
	return c.cached(flags, text, func(scratch, output string) error {
		input := filepath.Join(scratch, "input.ptx")
		if err := os.WriteFile(input, text, 0o666); err != nil {
			return err
		}
		_, err := c.run(ctx, slices.Concat(flags, []string{input, "-o", output}))
		return err
	})
}

// cached returns the result for flags and input. If there is none yet, build
// must write it to output, and may use the folder scratch.
func (c *nvcc) cached(flags []string, input []byte, build func(scratch, output string) error) ([]byte, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q%q%s", c.version, flags, input))
	entry := filepath.Join(c.cache, fmt.Sprintf("%x", key))
	if result, err := os.ReadFile(entry); err == nil && !c.job.force {
		return result, nil
	}
	scratch, err := os.MkdirTemp(c.cache, "build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output := filepath.Join(scratch, "output")
	if err := build(scratch, output); err != nil {
		return nil, err
	}
	if err := os.Rename(output, entry); err != nil {
		return nil, err
	}
	return os.ReadFile(entry)
}

// run returns nvcc's standard output.
func (c *nvcc) run(ctx context.Context, args []string) ([]byte, error) {
	// A compiler that has started is left to finish: killing nvcc would orphan its children.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var messages bytes.Buffer
	cmd := exec.Command("nvcc", args...)
	cmd.Dir, cmd.Stderr = c.job.dir, &messages
	// These two would change the images behind the cache's back.
	cmd.Env = append(cmd.Environ(), "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS=")
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("nvcc %s: %w\n%s", strings.Join(args, " "), err, bytes.TrimSpace(messages.Bytes()))
	}
	c.warn(messages.String())
	return output, nil
}

// warn shows a warning once, however many instances and architectures raise it.
func (c *nvcc) warn(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.warned[text] {
		c.warned[text] = true
		fmt.Fprint(os.Stderr, text)
	}
}

var lineMarker = regexp.MustCompile(`^#(?:line)? \d+ (".*")`)

func (c *nvcc) noteIncluded(preprocessed []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for line := range bytes.Lines(preprocessed) {
		if m := lineMarker.FindSubmatch(line); m != nil {
			if name, err := strconv.Unquote(string(m[1])); err == nil && !strings.HasPrefix(name, "<") {
				c.included[filepath.Clean(name)] = true
			}
		}
	}
}
