package mesh

// sliceID tells apart slices that are not empty, so that a shared one is read once.
type sliceID[T any] struct {
	first  *T
	length int
}

func idOf[T any](s []T) sliceID[T] { return sliceID[T]{&s[0], len(s)} }

// once returns read(s), which it remembers in seen if s is long.
func once[T, Result any](seen map[sliceID[T]]Result, s []T, read func([]T) Result) Result {
	const cheaperThanLookup = 64
	if len(s) <= cheaperThanLookup {
		return read(s)
	}
	result, ok := seen[idOf(s)]
	if !ok {
		result = read(s)
		seen[idOf(s)] = result
	}
	return result
}
