package testkit

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ptxsort/ptxsort/internal/manifest"
	"github.com/ptxsort/ptxsort/internal/test/standin"
)

// Main is a TestMain that also fails if the package's tests never launched some
// kernel on the stand-in. Each pattern, such as "radix*", names families in
// ptx/images. A run of only some tests is not held to it.
func Main(m *testing.M, patterns ...string) {
	code := m.Run()
	if code == 0 && ranEveryTest() && standin.Available() {
		for _, pattern := range patterns {
			if err := checkLaunched(pattern); err != nil {
				fmt.Println("FAIL:", err)
				code = 1
			}
		}
	}
	os.Exit(code)
}

func ranEveryTest() bool {
	for _, filter := range []string{"test.run", "test.skip", "test.list"} {
		if flag.Lookup(filter).Value.String() != "" {
			return false
		}
	}
	return !testing.Short()
}

func checkLaunched(pattern string) error {
	const suffix = ".ptx.zst"
	images := os.DirFS(filepath.Join(standin.SourceDir(), "images"))
	names, _ := fs.Glob(images, pattern+suffix)
	if len(names) == 0 {
		return fmt.Errorf("no kernel family matches %q", pattern)
	}
	var missed []string
	for _, name := range names {
		ptx, err := manifest.ReadImage(images, name)
		if err != nil {
			return err
		}
		family := strings.TrimSuffix(name, suffix)
		for _, entry := range regexp.MustCompile(`\.entry (\w+)\(`).FindAllSubmatch(ptx, -1) {
			if kernel := string(entry[1]); !standin.Launched(family, kernel) {
				missed = append(missed, family+"."+kernel)
			}
		}
	}
	if len(missed) > 0 {
		return fmt.Errorf("no test launched %s on the stand-in driver", strings.Join(missed, ", "))
	}
	return nil
}
