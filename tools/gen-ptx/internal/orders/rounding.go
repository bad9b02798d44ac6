package orders

// As a float32 each of these rounds up, but down if it is first made a float64.
const (
	nearHalf    = 1 + 0x1p-24 + 0x1p-60
	nearHalfInt = 1<<60 + 1<<36 + 1
)

func nearHalves[T ~float32]() [4]T {
	var assigned T = nearHalf
	return [4]T{T(nearHalf) - 1, assigned - 1, T(0) + nearHalf - 1, T(nearHalfInt) - 1<<60}
}

// byRounding is no order: it says whether constant i was rounded up. Go's compiler
// converts a float constant to a type parameter by way of float64, and assigns
// one directly.
func byRounding(i, _ int) int { return bit(nearHalves[float32]()[i] > 0) }
