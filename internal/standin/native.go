package standin

// native is the control interface of cxx/libcuda.cc.
type native struct {
	fail  func(call, log string, skip, times int64, code uint32, sticky bool)
	heal  func()
	usage func(*Usage)
	take  func(journal) string
}

// settings and resolution, like Usage, mirror cxx/state.h.
type (
	settings struct {
		instance, memory, capability, sharedBytes, multiprocessors, version int64
		seed                                                                uint64
	}
	resolution struct {
		family [128]byte
		text   [8192]byte
	}
)
