package gpumerge

import (
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

func init() { engine.WarmWith(kernels.MergeFamilies()...) }

var kinds = [...]kernels.MergeKeyKind{
	keybits.Unsigned: kernels.MergeKeyKindUnsigned,
	keybits.Signed:   kernels.MergeKeyKindSigned,
	keybits.Float:    kernels.MergeKeyKindFloat,
	keybits.BFloat:   kernels.MergeKeyKindBFloat,
}

// kernelFormat is the newest formatVersion of ptx/merge/pass.cuh that the plan can launch.
const kernelFormat = 1

// load returns the kernels of the call's generated order, or else those for its numbers.
func load(e *engine.Engine, a *call.Args) (*kernels.Merge, error) {
	elementBytes := a.Keys.Size
	if a.Family == nil {
		return kernels.LoadMerge(e, 8*elementBytes)
	}
	loaded, err := a.Family.Load(e)
	switch k := (*kernels.Merge)(loaded); {
	case err != nil:
		return nil, err
	case k.Format() > kernelFormat:
		return nil, engine.Invalidf("the order's kernels have format %d, and this library knows only up to %d: "+
			"update ptxsort, or run go generate with this version", k.Format(), kernelFormat)
	case k.Format() < 1 || k.ElementBytes() != elementBytes:
		return nil, engine.Invalidf("the order's kernels do not compare elements of %d bytes: run go generate", elementBytes)
	default:
		return k, nil
	}
}
