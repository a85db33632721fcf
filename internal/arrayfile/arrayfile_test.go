package arrayfile

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/internal/npy"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/internal/testenv"
)

func read(data []byte, name string) (shape []int, values []float64, err error) {
	arrays, err := Open(source.FromBytes("test", data, "", nil))
	if err != nil || arrays[name] == nil {
		return nil, nil, err
	}
	array, err := arrays[name]()
	if err != nil {
		return nil, nil, err
	}
	values, err = npy.Values[float64](array)
	return array.Shape, values, err
}

func TestReadsWhatPythonWrites(t *testing.T) {
	folder := t.TempDir()
	if out, err := exec.Command(testenv.Python(t, "numpy", "scipy"), "testdata/write.py", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, file := range []string{"0.pkl", "1.pkl", "2.pkl", "3.pkl", "4.pkl", "5.pkl", "stored.npz", "deflated.npz"} {
		data, err := os.ReadFile(filepath.Join(folder, file))
		if err != nil {
			t.Fatal(err)
		}
		names := []string{"plain", "fortran", "big_endian", "bytes", "strided"}
		if filepath.Ext(file) == ".pkl" {
			names = append(names, "csc", "csr", "coo", "chumpy", "selected")
		}
		for _, name := range names {
			shape, values, err := read(data, name)
			if err != nil || !slices.Equal(shape, []int{2, 3}) || !slices.Equal(values, []float64{0, 10, 92, 39, 0, 200}) {
				t.Errorf("%s, %s: got %v %v, %v", file, name, shape, values, err)
			}
		}
		for _, name := range []string{"scalar", "number"} {
			if _, values, err := read(data, name); err != nil || !slices.Equal(values, []float64{2.5}) {
				t.Errorf("%s, %s: got %v, %v", file, name, values, err)
			}
		}
		if _, _, err := read(data, "other"); err == nil {
			t.Errorf("%s: an object was read as an array", file)
		}
	}
}

// Python 2 wrote the published models. It stores an array's bytes as a str.
const (
	python2Text = "(dp0\nS'a'\np1\nccopy_reg\n_reconstructor\n(cchumpy.ch\nCh\nc__builtin__\nobject\nNtR" +
		"(dS'_dirty_vars'\nc__builtin__\nset\n((lS'x'\natRsS'x'\n" +
		"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR(I1\n(L4L\nt" +
		"cnumpy\ndtype\n(S'u1'\nI0\nI1\ntR(I3\nS'|'\nNNNI-1\nI-1\nI0\ntbI00\nS'\\n\\\\\\'\\xc8'\ntbsbs."
	python2Binary = "\x80\x02}q\x00U\x01acchumpy.ch\nCh\n)\x81}U\x01x" +
		"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R(K\x01K\x04\x85" +
		"cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89U\x04\n\\'\xc8tbsbs."
)

func TestReadsPython2Pickles(t *testing.T) {
	for _, data := range []string{python2Text, python2Binary, strings.ReplaceAll(python2Text, "\n", "\r\n")} {
		if _, values, err := read([]byte(data), "a"); err != nil || !slices.Equal(values, []float64{10, 92, 39, 200}) {
			t.Errorf("%.10q: got %v, %v", data, values, err)
		}
	}
}

func archive(t testing.TB, method uint16) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	member, err := w.CreateHeader(&zip.FileHeader{Name: "a.npy", Method: method})
	if err == nil {
		_, err = member.Write(append(npy.Header("<f4", 2), npy.Bytes([]float32{1, 2})...))
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot write the archive")
	}
	return file.Bytes()
}

func TestRefusals(t *testing.T) {
	stored := archive(t, zip.Store)
	for _, tc := range []struct{ name, data, want string }{
		{"a call", "\x80\x02}U\x01acos\nsystem\nU\x04true\x85Rs.", `it is a "os.system", which is not an array`},
		{"a huge length", "\x80\x04\x8e\x00\x00\x00\x00\x00\x01\x00\x00.", "the pickle is truncated"},
		{"a huge frame", "\x80\x04\x95\x00\x00\x00\x00\x00\x01\x00\x00.", "the pickle is truncated"},
		{"half a pickle", python2Binary[:90], "the pickle is truncated"},
		{"an unknown opcode", "\x80\x02\xff.", "the pickle is damaged"},
		{"a list", "\x80\x02].", "does not hold a dict"},
		{"an array that holds itself", "\x80\x02}U\x01acchumpy.ch\nCh\n)\x81q\x01}U\x01xh\x01sbs.", "it is not pickled as"},
		{"half an archive", string(stored[:100]), "truncated or damaged"},
		{"a changed byte", strings.Replace(string(stored), "\x80\x3f", "\x81\x3f", 1), "checksum"},
	} {
		if _, _, err := read([]byte(tc.data), "a"); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", tc.name, err, tc.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	const array = "cnumpy\n_frombuffer\n(C\x02\x00\x01cnumpy\ndtype\nU\x02u1\x85RK\x02\x85U\x01CtRq\x01"
	f.Add([]byte("\x80\x02}U\x01acscipy.sparse.csc\ncsc_matrix\n)\x81}(U\x06_shapeK\x02K\x01\x86U\x04data" + array +
		"U\x06indptrh\x01U\x07indicesh\x01ubs."))
	f.Add([]byte("\x80\x02}U\x01acchumpy\nSelect\n)\x81}(U\x0fpreferred_shapeK\x02\x85U\x01a" + array + "U\x04idxsh\x01ubs."))
	f.Add([]byte(python2Text))
	f.Add([]byte(python2Binary))
	f.Add(archive(f, zip.Store))
	f.Add(archive(f, zip.Deflate))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := read(data, "a"); err != nil && strings.Contains(err.Error(), "\n") {
			t.Errorf("the error has several lines: %q", err)
		}
	})
}
