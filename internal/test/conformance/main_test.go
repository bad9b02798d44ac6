package conformance_test

import (
	"flag"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

func TestMain(m *testing.M) {
	testkit.Main(m, "radix*", "count*", "segments*", "topk*", "gather", "columns", "merge*", "select*", "sorted*", "reduce*")
}

// seedRapid fixes the seed of property tests, unless -rapid.seed gives another.
func seedRapid(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
}

// skipUnderRace is for tests that count allocations.
func skipUnderRace(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, sync.Pool drops items at random")
	}
}
