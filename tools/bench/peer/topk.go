package peer

// #include "topk.h"
import "C"

func topK(job *C.peer_job, k int) error { return check("CUB's top-k", C.peer_top_k(job, C.int(k))) }
