package standin

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed cxx
var cxx embed.FS

// A toolchain builds libraries with the system's C++ compiler, and keeps them
// in the user's cache under a hash of everything that went into them.
type toolchain struct {
	compiler, version string
	cache             string
	include           string // holds cxx/, and ptx/ under the name ptxsort
	device, libcuda   string // the libraries built from cxx/

	built sync.Map // source text and search path → func() (string, error)
}

// sharedToolchain fails with errors.ErrUnsupported where there can be none.
var sharedToolchain = sync.OnceValues(func() (*toolchain, error) {
	if !hostSupported {
		return nil, fmt.Errorf("%w: it needs linux/amd64, without the nocuda tag", errors.ErrUnsupported)
	}
	t := &toolchain{compiler: "g++"}
	version, err := t.run("", "--version")
	if err != nil {
		return nil, fmt.Errorf("%w: it needs a C++ compiler: %w", errors.ErrUnsupported, err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	t.version, t.cache = version, filepath.Join(cache, "ptxsort", "standin")
	if err := os.MkdirAll(t.cache, 0o700); err != nil {
		return nil, err
	}
	return t, t.buildDriver()
})

func (t *toolchain) buildDriver() (err error) {
	key := []string{SourceDir()}
	files, _ := fs.Glob(cxx, "cxx/*")
	for _, name := range files {
		text, _ := cxx.ReadFile(name)
		key = append(key, name, string(text))
	}
	t.include, err = t.cached("", key, func(dir string) error {
		return errors.Join(os.CopyFS(dir, cxx), os.Symlink(SourceDir(), filepath.Join(dir, "ptxsort")))
	})
	if err != nil {
		return err
	}
	t.device, err = t.library(`#include "cxx/device.cc"`, []string{"-O2", "-I", t.include})
	if err != nil {
		return err
	}
	t.libcuda, err = t.library(`#include "cxx/libcuda.cc"`, []string{"-O0", "-fvisibility=hidden", "-fvisibility-inlines-hidden", "-I", t.include}, t.device, "-s")
	return err
}

// In preprocessed text these match a kernel up to its opening brace, its name,
// its launch bounds, and the file that a line came from.
var (
	kernelHead   = regexp.MustCompile(`@kernel[^{;]*[{;]`)
	kernelName   = regexp.MustCompile(`(?s)\bvoid\s+(\w+)\s*\(`)
	launchBounds = regexp.MustCompile(`@bounds([^@]*)@`)
	lineMarker   = regexp.MustCompile(`(?m)^# \d+ "(.*)".*\n`)
)

// kernels builds CUDA source text, which may include files from dirs.
func (t *toolchain) kernels(text string, dirs []string) (string, error) {
	args := []string{"-E", "-include", "cxx/builtins.h", "-D__global__=@kernel", "-D__launch_bounds__(...)=@bounds,__VA_ARGS__@", "-I", t.include}
	for _, dir := range dirs {
		args = append(args, "-I", dir)
	}
	// Most tests load the same few families: read their sources once.
	build, _ := t.built.LoadOrStore(fmt.Sprintf("%q%q", text, args), sync.OnceValues(func() (string, error) {
		source, err := t.run(text, slices.Concat(language, args, []string{"-x", "c++", "-"})...)
		if err != nil {
			return "", err
		}
		// go test reruns a cached test only if it sees the test touch a changed file.
		for _, marker := range lineMarker.FindAllStringSubmatch(source, -1) {
			_, _ = os.Stat(marker[1])
		}
		flags := []string{"-O1", "-g1", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-sanitize-recover=all"}
		source = kernelHead.ReplaceAllStringFunc(source, enrol)
		if os.Getenv("PTXSORT_TEST_UBSAN") == "1" {
			return t.library(source, append(flags, "-fsanitize=undefined,float-cast-overflow"), t.device, "-fsanitize=undefined")
		}
		return t.library(source, append(flags, "-fsanitize=alignment,bounds"), t.device) // device.cc reports these two
	}))
	return build.(func() (string, error))()
}

// enrol rewrites a kernel's head as C++ that makes the kernel known to device.cc.
func enrol(head string) string {
	var bounds string
	if m := launchBounds.FindStringSubmatch(head); m != nil {
		bounds = strings.Join(strings.Fields(lineMarker.ReplaceAllString(m[1], "")), " ")
	}
	head = strings.TrimPrefix(launchBounds.ReplaceAllString(head, ""), "@kernel")
	name := kernelName.FindStringSubmatch(lineMarker.ReplaceAllString(head, ""))
	if name == nil || strings.HasSuffix(head, ";") {
		return head
	}
	return fmt.Sprintf("%s (void)&standin::enrolled<%s%s>;", head, name[1], bounds)
}

// language holds the flags of every compilation. Instances and tunings share
// their names, so each library must bind to its own symbols.
var language = []string{"-std=c++17", "-fPIC", "-fno-semantic-interposition", "-fno-gnu-unique", "-fno-exceptions", "-w"}

// library compiles source and links it. Whatever it includes must lie at a path
// that changes with its content.
func (t *toolchain) library(source string, compile []string, link ...string) (string, error) {
	compile = slices.Concat(language, compile, []string{"-x", "c++", "-c", "-"})
	link = append([]string{"-shared", "-Wl,-Bsymbolic", "-pthread"}, append(link, "-ldl")...)
	return t.cached(".so", slices.Concat([]string{t.version, source}, compile, link), func(path string) error {
		object := path + ".o"
		defer os.Remove(object)
		if _, err := t.run(source, append(compile, "-o", object)...); err != nil {
			return err
		}
		_, err := t.run("", append([]string{object, "-o", path}, link...)...)
		return err
	})
}

// cached returns the cache's entry for key, which create makes if need be.
// Packages are tested in parallel, so processes take turns at each entry.
func (t *toolchain) cached(suffix string, key []string, create func(path string) error) (string, error) {
	sum := sha256.Sum256([]byte(strings.Join(key, "\x00")))
	path := filepath.Join(t.cache, fmt.Sprintf("%x%s", sum[:12], suffix))
	turn, err := os.Create(path + ".lock")
	if err != nil {
		return "", err
	}
	defer turn.Close()
	if err := lock(turn); err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	partial := path + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if err := create(partial); err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}

func (t *toolchain) run(input string, args ...string) (string, error) {
	var messages bytes.Buffer
	cmd := exec.Command(t.compiler, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &messages
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", t.compiler, err, &messages)
	}
	return string(output), nil
}
