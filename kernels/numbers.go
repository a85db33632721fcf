package kernels

// each returns f(0) to f(n-1).
func each[T any](n int, f func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = f(i)
	}
	return all
}

func longest[T any](lists [][]T) int {
	most := 0
	for _, list := range lists {
		most = max(most, len(list))
	}
	return most
}

func ceilDiv(x, by int) int { return (x + by - 1) / by }

// roundUp returns the least number from x on that leaves the remainder when divided by modulus.
func roundUp(x, modulus, remainder int) int {
	return ceilDiv(x-remainder, modulus)*modulus + remainder
}
