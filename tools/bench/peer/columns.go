package peer

// #include "columns.h"
import "C"

// A TableCall is one of the functions of columns.h, which says what each does with a job's arrays.
type TableCall int

// The calls. The zero one is none.
const (
	OrderColumns TableCall = iota + 1
	OrderText
	Gather
)

func (t TableCall) call(job *C.peer_job) error {
	switch t {
	case OrderColumns:
		return check("CUB's sorts of two columns", C.peer_order_columns(job))
	case OrderText:
		return check("CUB's merge sort of text", C.peer_order_text(job))
	default:
		return check("Thrust's gather", C.peer_gather(job))
	}
}
