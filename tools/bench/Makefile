# Builds the benchmark: make -C tools/bench CCCL=DIR. See README.md.

CCCL ?= $(CONDA_PREFIX)/include/cccl
ARCH ?= sm_90
OUT  ?= ../../build/bench/bench

obj     := ../../build/bench-peer/$(ARCH)
keys    := u32 u64 f32 f64 bf16 i32 i64 u16 i16 u8 i8
objects := $(patsubst %,$(obj)/%.o,peer data inputs $(keys:%=radix-%) merge mergesort segments topk columns sorted)
headers := peer/peer.h peer/types.cuh

# -I comes before the toolkit's own include folder, which holds an older CUB.
compile  = nice nvcc -std=c++17 -O3 -DNDEBUG -I'$(CCCL)' -gencode arch=$(ARCH:sm_%=compute_%),code=$(ARCH) -Xfatbin -compress-all -c
toolkit := $(dir $(shell command -v nvcc))..
link    := $(abspath $(objects)) -L$(toolkit)/lib -L$(toolkit)/lib64 -lcudart_static -lstdc++ -ldl -lrt -lpthread

.PHONY: bench peer orders

# Go does not see the objects change, so the old binary goes first.
bench: peer orders
	rm -f '$(OUT)'
	go build -tags generated -ldflags "-s -w -extldflags '$(link)'" -o '$(OUT)' .

peer: $(objects)

# gen-ptx has a cache of its own. It builds every cubin that it knows, unless one is sure to do.
orders:
	GENPTX_FLAGS=$(if $(filter sm_90,$(ARCH)),-arch=90) nice go generate ./orders

$(obj)/radix-%.o: peer/radix.cu peer/home.cuh $(headers) | $(obj)
	$(compile) -DKEY=$* -o $@ $<

$(obj)/%.o: peer/%.cu $(headers) | $(obj)
	$(compile) -o $@ $<

$(obj)/inputs.o: peer/inputs.h
$(obj)/columns.o: peer/columns.h
$(obj)/topk.o: peer/topk.h
$(obj)/sorted.o: peer/sorted.h peer/each.cuh
$(obj)/segments.o: peer/segments.h peer/home.cuh
$(obj)/inputs.o $(obj)/data.o: peer/each.cuh

$(obj):
	mkdir -p $@
