package pipeline

import "fmt"

// An OutOfOrder says which input of a merge is not sorted. Both numbers count from 0.
type OutOfOrder struct{ Input, Row int }

func (e *OutOfOrder) Error() string {
	return fmt.Sprintf("row %d belongs before row %d, counting from 0", e.Row, e.Row-1)
}
