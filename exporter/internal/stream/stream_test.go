package stream

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
)

func TestWritesInOrderAndEstimates(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	random := rand.New(rand.NewPCG(1, 2))
	for sections := range 12 {
		var file File
		var want []byte
		for s := range sections {
			rows := func(dst []byte, from, to int) []byte {
				for i := from; i < to; i++ {
					dst = fmt.Appendln(dst, s, i)
				}
				return dst
			}
			count := random.IntN(1 << random.IntN(16))
			file.Print("section ", fmt.Sprint(s), "\n")
			file.Rows(count, random.IntN(9), rows)
			want = rows(fmt.Appendf(want, "section %d\n", s), 0, count)
		}
		file.Print("end")
		want = append(want, "end"...)

		var got bytes.Buffer
		if err := file.Write(t.Context(), &got); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Fatalf("%d sections: wrote %d bytes that are not the %d wanted: %v", sections, got.Len(), len(want), err)
		}
		if estimate := file.EstimateSize(); math.Abs(float64(estimate)/float64(len(want))-1) > 0.01 {
			t.Errorf("%d sections: estimated %d bytes of %d", sections, estimate, len(want))
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	var f File
	f.Rows(1e6, 1, func(dst []byte, from, to int) []byte {
		if from <= 5e5 && 5e5 < to {
			panic("a bad row")
		}
		return append(dst, 'x')
	})
	defer func() {
		if cause := recover(); cause != "a bad row" {
			t.Errorf("the panic is %v", cause)
		}
	}()
	t.Error(f.Write(t.Context(), io.Discard))
}
