package conformance_test

import (
	"testing"

	"github.com/ptxsort/ptxsort/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, "radix*", "segments*", "topk*", "gather", "merge*") }
