package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/internal/testenv"
)

func numpy(t *testing.T, script string, stdin []byte) []byte {
	t.Helper()
	python := exec.Command(testenv.Python(t, "numpy"), "-c", "import io, sys, numpy as np\n"+script)
	python.Stdin = bytes.NewReader(stdin)
	out, err := python.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return out
}

func TestNumPyReadsOurs(t *testing.T) {
	var files bytes.Buffer
	for _, shape := range [][]int{{1, 2, 3}, {6}} {
		files.Write(append(Header("<f4", shape...), Bytes([]float32{1, 2, 3, 4, 5, 6.5})...))
	}
	got := numpy(t, "f = io.BytesIO(sys.stdin.buffer.read())\nfor a in np.load(f), np.load(f): print(a.dtype, a.tolist())", files.Bytes())
	want := "float32 [[[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]]] float32 [1.0, 2.0, 3.0, 4.0, 5.0, 6.5]"
	if strings.Join(strings.Fields(string(got)), " ") != want || len(Header("<f4", 6))%64 != 0 {
		t.Errorf("NumPy reads %s", got)
	}
}

func TestWeReadNumPys(t *testing.T) {
	dtypes := []string{"u1", "i1", "<u2", ">i2", "<u4", "<i4", "<u8", ">i8", "<f2", "<f4", ">f8"}
	files := bytes.Split(numpy(t, fmt.Sprintf(`
for dtype in %q.split():
    for order, version in ("C", 1), ("F", 2):
        f = io.BytesIO()
        np.lib.format.write_array(f, np.arange(12).reshape(2, 3, 2).astype(dtype, order), (version, 0))
        sys.stdout.buffer.write(b"FILE" + f.getvalue())
`, strings.Join(dtypes, " ")), nil), []byte("FILE"))[1:]
	if len(files) != 2*len(dtypes) {
		t.Fatalf("NumPy wrote %d files", len(files))
	}
	for _, file := range files {
		a, err := Parse(file)
		if err != nil {
			t.Fatal(err)
		}
		values, err := Values[int](a)
		if err != nil || !slices.Equal(a.Shape, []int{2, 3, 2}) || !slices.Equal(values, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}) {
			t.Errorf("%s, Fortran %v: %v of shape %v, %v", a.DType, a.Fortran, values, a.Shape, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(append(Header("<f4", 2, 1), make([]byte, 8)...))
	f.Add(Header("<f8", 1<<30, 1<<30, 16))
	f.Add(append(bytes.Replace(Header(">i2", 2, 2), []byte("False"), []byte("True "), 1), make([]byte, 8)...))
	f.Fuzz(func(t *testing.T, file []byte) {
		if a, err := Parse(file); err == nil {
			if values, _ := Values[float32](a); len(values) > len(file) {
				t.Errorf("%d bytes give %d values", len(file), len(values))
			}
		}
	})
}

func TestValuesOfManyUnalignedBlocks(t *testing.T) {
	data, want := []byte{0}, make([]int, 2500)
	for i := range want {
		want[i] = i - 1000
		data = binary.BigEndian.AppendUint32(data, uint32(want[i]))
	}
	if got, err := Values[int](&Array{DType: ">i4", Shape: []int{len(want)}, Data: data[1:]}); err != nil || !slices.Equal(got, want) {
		t.Errorf("the values are %v: %v", got, err)
	}
}

func BenchmarkValues(b *testing.B) {
	a := &Array{DType: "<f8", Shape: []int{1 << 22}, Data: make([]byte, 8<<22)}
	b.SetBytes(int64(len(a.Data)))
	for b.Loop() {
		if _, err := Values[float32](a); err != nil {
			b.Fatal(err)
		}
	}
}
