package obj

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meshexport/meshexport/importer/internal/readtest"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

var format = readtest.Format{Sniff: Sniff, Read: Read}

const (
	corners  = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
	at       = " at [[0 0 0] [1 0 0] [0 1 0]]"
	triangle = "model: triangles [0 1 2]" + at
)

var accepted = []struct{ name, text, want string }{
	{"plain", corners + "f 1 2 3\n", triangle},
	{"negative indices", corners + "f -3 -2 -1\nv 9 9 9\n", triangle},
	{"faces before their vertices", "s off\nf 1 2 3\n" + corners, triangle},
	{"comments", "# from C:\\models\\\n" + corners + "f 1 2 3 # ends in \\\n", triangle},
	{"continuations", "v 0 \\\n0 0\nv 1 0 0\nv 0 1 0\nf 1\\\n2 \\\n3\n", triangle},
	{"tabs, capitals and weights", "V\t0\t0\t0 1\nv +1. 0e0 .0 1\nv 0 1,0 0\nF 1 2 3\n", triangle},
	{"indices into lists that are absent", corners + "f 1/1/1 2/0/2 3//\n", triangle},
	{"file order is kept", "v 9 9 9\n" + corners + "f 4 3 2\n", "model: triangles [2 1 0]" + at},
	{"concave quad", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nf 1 2 3 4\n", "model: triangles [0 1 3 1 2 3] at [[0 0 0] [2 1 0] [4 0 0] [2 4 0]]"},
	{
		"a seam copies its vertex", corners + "vt 0.25\nvt 1 0.25 0\nvn 0 0 2\nf 1/1/1 2/1/1 3/1/1\nf 1/2/1 3/1/1 2/1/1\n",
		"model: triangles [0 1 2 3 2 1] at [[0 0 0] [1 0 0] [0 1 0] [0 0 0]] normals [[0 0 1] [0 0 1] [0 0 1] [0 0 1]] uvs [[0.25 1] [0.25 1] [0.25 1] [1 0.75]]",
	},
	{"lost normals", corners + "vn -nan(ind) nan 0\nvn 0 0 0\nvn 1 0 0\nf 1//1 2//2 3//3\n", triangle + " normals [[0 0 1] [0 0 1] [1 0 0]]"},
	{"faces with and without normals", corners + "vn 0 0 1\nf 1 2 3\nf 1//1 2//1 3//1\nf 3//1 2 1\n",
		"model: triangles [0 1 2 2 1 0]" + at + "\n" + triangle + " normals [[0 0 1] [0 0 1] [0 0 1]]"},
	{"colours", "v 0 0 0 1 0.5 0\nv 1 0 0 0 0 0 0.5\nv 0 1 0\nf 1 2 3\n", triangle + " colours [[1 0.214 0 1] [0 0 0 0.5] [1 1 1 1]]"},
	{"colours as bytes", "v 0 0 0 255 128 1\n", "model: points [0] at [[0 0 0]] colours [[1 0.216 0.000304 1]]"},
	{"not colours", "v 0 0 0 0 -1 0\n", "model: points [0] at [[0 0 0]]\nthe numbers after each position were left out: some are negative, so they are not colours"},
	{"point cloud with normals", "v 1 2 3\nvn 0 1 0\n", "model: points [0] at [[1 2 3]] normals [[0 1 0]]"},
	{"lines and points", corners + "l 1 2 3 1\np 3 2\n", "model: lines [0 1 1 2 2 0]" + at + "\nmodel: points [1 0] at [[1 0 0] [0 1 0]]"},
	{
		"objects and groups", corners + "o empty\no Café table\ng leg #2 # left\nf 1 2 3\ng top\np 1\ng leg #2\nf 3 2 1\no chair\ng chair\np 1\n",
		"Café table/leg #2: triangles [0 1 2 2 1 0]" + at + "\nCafé table/top: points [0] at [[0 0 0]]\nchair: points [0] at [[0 0 0]]",
	},
}

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	for _, tc := range accepted {
		t.Run(tc.name, func(t *testing.T) { format.GivesHoweverSaved(t, tc.text, tc.want) })
	}
}

func TestWarnsOfWhatItSkips(t *testing.T) {
	format.Gives(t, corners+"crease 1 2\ncrease 2 3\nf 1 2 3", triangle+"\nline 4: the unknown statement \"crease\" was skipped")
	format.Gives(t, corners+"usemtl red\nf 1 2 3", triangle+" in red\nmaterial \"red\" was left plain: no library defines it")
}

func TestRefusalsNameTheLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                             "no vertices",
		"v 1 2":                                   "line 1: a number is missing",
		"\r\n\r\nv 1 x 3":                         `line 3: "x" is not a number`,
		"v 1,000 2 3":                             "line 1: the comma",
		"v 1 2 1e39":                              "line 1: a position is not finite",
		"v 1 2 3\nv1 2 3":                         `line 2: "v1" is not an OBJ statement`,
		corners + "f 1 2":                         "line 4: a face has 2 corners",
		corners + "l 1":                           "line 4: a line needs",
		corners + "f 0 1 2":                       "indices start at 1",
		corners + "f 1 2 4":                       "vertex index 4 is out of range: the file has 3",
		corners + "f 1 2 4294967297":              "out of range",
		corners + "f 1 2 -4":                      "3 come before it",
		corners + "f 1 2 3.0":                     `"3.0" is not a corner`,
		corners + "vt 0 0\nf 1/1 2/2 3/1":         "line 5: texture coordinate index 2",
		corners + "vn 0 0 1\nf 1//1 2//1 3//-2":   "line 5: normal index -2",
		corners + "cstype bezier\ncurv 0 1 1 2 3": "free-form",
	} {
		format.Refuses(t, text, want)
	}
}

// strip is a row of quads with negative indices, a material for each 25,000 and no group but one.
func strip(quads int) []byte {
	text := []byte("g strip\nv 0 0 0\nv 0 1 0\nvt 0 0\nvt 0 1\n")
	for i := 1; i <= quads; i++ {
		if i%25000 == 1 {
			text = fmt.Appendf(text, "usemtl m%d\n", i/25000%2)
		}
		text = fmt.Appendf(text, "v %d.000000 0 0\nv %[1]d.000000 1 0\nvt %[1]d 0\nvt %[1]d 1\nf -4/-4 -2/-2 \\\n -1/-1 -3/-3\n", i)
	}
	return text
}

func TestStateCarriesAcrossParallelParts(t *testing.T) {
	text := string(strip(75000))
	m, _, err := format.Load(text, "")
	if err != nil {
		t.Fatal(err)
	}
	var triangles []int
	for material, p := range m.Meshes[0].Primitives {
		triangles = append(triangles, len(p.Indices)/3)
		for tri := range slices.Chunk(p.Indices, 3) {
			a, b := p.Vertices.Positions[tri[0]], p.Vertices.Positions[tri[1]]
			if uv := p.Vertices.UVs[0][tri[1]]; b[0] != a[0]+1 || int(a[0])/25000%2 != material || uv != (mesh.Vec2{b[0], 1 - b[1]}) {
				t.Fatalf("material %d has a triangle from %v to %v, mapped to %v", material, a, b, uv)
			}
		}
	}
	if len(m.Nodes) != 1 || !slices.Equal(triangles, []int{100000, 50000}) {
		t.Errorf("got %d nodes and %v triangles", len(m.Nodes), triangles)
	}
	format.Refuses(t, text+"f 1 2\n", fmt.Sprintf("line %d:", strings.Count(text, "\n")+1))
}

const library = "\ufeff# two ways of saying most things\r" +
	"newmtl Material #25\rKd 0.5\rNs 250\rTr 0.25\rKe 9 0 0\rbump heights.png\r" +
	"newmtl painted\r\tKd 0 0 0\rPr 0.125\rNs 0\rPm 1\rd 1\rTr 0.5\r" +
	"map_Kd -s 2 4 -o 0.5 0.25 0 -clamp on -mm 0 1 ..\\maps\\old 2.png\r" +
	"map_Bump -bm 0.5 C:\\Users\\ann\\normal.png\rmap_Ke \"../maps/old 2.png\"\r" +
	"newmtl broken\rKd spectral sun.rfl\r" +
	"newmtl unused\rmap_Kd unused.png\r"

func write(t *testing.T, folder string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMaterials(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, map[string]string{"my lib/a b.mtl": library, "maps/old 2.png": "pixels"})
	const mapped = "f 1/1 2/1 3/1\n"
	m, warnings, err := format.Load("mtllib gone.mtl my lib\\a b.mtl # both\nvt 0 0\n"+corners+
		"usemtl Material #25\n"+mapped+"f 1 2 3\nusemtl painted\n"+mapped+"f 1 2 3\nusemtl broken\n"+mapped, folder)
	if err != nil {
		t.Fatal(err)
	}
	want := []mesh.Material{
		{Name: "Material #25", BaseColor: mesh.Vec4{0.5, 0.5, 0.5, 0.75}, Roughness: 0.5, Emissive: mesh.Vec3{1, 0, 0}, AlphaMode: mesh.Blend},
		{
			Name: "painted", BaseColor: mesh.Vec4{1, 1, 1, 1}, Roughness: 0.125, Metallic: 1, Emissive: mesh.Vec3{1, 1, 1},
			BaseColorMap: &mesh.Texture{WrapS: mesh.Clamp, WrapT: mesh.Clamp, Transform: &mesh.Mat3{2, 0, 0, 0, 4, 0, 0.5, -3.25, 1}},
			NormalMap:    &mesh.Texture{Image: 1}, EmissiveMap: &mesh.Texture{},
		},
		{Name: "painted", BaseColor: mesh.Vec4{0, 0, 0, 1}, Roughness: 0.125, Metallic: 1},
		{Name: "broken", BaseColor: mesh.Vec4{1, 1, 1, 1}, Roughness: 1},
	}
	if diff := cmp.Diff(want, m.Materials, cmpopts.IgnoreFields(mesh.Material{}, "AlphaCutoff")); diff != "" {
		t.Error(diff)
	}
	if pixels, err := m.Images[0].Read(); len(m.Images) != 2 || string(pixels) != "pixels" || m.Images[1].URI != "my lib/normal.png" {
		t.Errorf("got images %v, and read %q, %v", m.Images, pixels, err)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "gone.mtl") || !strings.Contains(warnings[1], "line 19: Kd was skipped") {
		t.Errorf("got warnings %q", warnings)
	}
}

func TestNamesInAnOlderEncodingStayDistinct(t *testing.T) {
	const skin, fur = "\xea\xee\xe6\xe0", "\xec\xe5\xf5" // in Windows-1251
	folder := t.TempDir()
	write(t, folder, map[string]string{"m.mtl": "newmtl " + skin + "\nKd 1 0 0\nnewmtl " + fur + "\nKd 0 1 0\n"})
	m, _, err := format.Load("mtllib m.mtl\n"+corners+"g "+skin+"\nusemtl "+skin+"\nf 1 2 3\ng "+fur+"\nusemtl "+fur+"\nf 3 2 1\n", folder)
	if err != nil {
		t.Fatal(err)
	}
	if len(m.Nodes) != 2 || len(m.Materials) != 2 || m.Materials[0].BaseColor[0] != 1 || m.Materials[1].BaseColor[1] != 1 {
		t.Fatalf("got nodes %v and materials %v", m.Nodes, m.Materials)
	}
	if names := m.Nodes[0].Name + m.Materials[0].Name; !utf8.ValidString(names) {
		t.Errorf("the names %q are not UTF-8", names)
	}
}

func TestAbsolutePathsAreFoundOnlyWithinTheFolder(t *testing.T) {
	outer := t.TempDir()
	folder := filepath.Join(outer, "model")
	wanted := map[string]string{ // what is read, by what the library says
		filepath.Join(folder, "a", "b", "skin.png"): "model/a/b/skin.png",
		`D:\work\a\skin.png`:                        "model/a/skin.png",
		filepath.Join(outer, "skin.png"):            "model/skin.png",
	}
	for written, want := range wanted {
		write(t, outer, map[string]string{want: want, "skin.png": "outside", "model/m.mtl": "newmtl m\nmap_Kd " + written})
		m, _, err := format.Load("mtllib C:\\m.mtl\nusemtl m\nv 0 0 0\nvt 0 0\np 1/1", folder)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := m.Images[0].Read(); string(got) != want {
			t.Errorf("%s: got %q, %v; want %s", written, got, err, want)
		}
	}
}

func TestLibraryOutsideTheFolderIsNotRead(t *testing.T) {
	outer := t.TempDir()
	write(t, outer, map[string]string{"a.mtl": "newmtl a\nKd 0", "in/model.obj": ""})
	m, warnings, err := format.Load("mtllib ../a.mtl\nusemtl a\nv 0 0 0\np 1", filepath.Join(outer, "in"))
	if err != nil || m.Materials[0].BaseColor[0] != 1 || len(warnings) != 1 || !strings.Contains(warnings[0], "outside") {
		t.Errorf("got %v, %q, %v", m, warnings, err)
	}
}

func FuzzRead(f *testing.F) {
	seeds := []string{corners + "v 2 2 0\nv 1 1 1\nmtllib a b.mtl\nusemtl a\nf 1 2 3 4 5 1 3\n"}
	for _, tc := range accepted {
		seeds = append(seeds, tc.text)
	}
	format.Fuzz(f, seeds...)
}

func FuzzLibrary(f *testing.F) {
	f.Add(library)
	f.Fuzz(func(t *testing.T, text string) {
		m := &mesh.Model{}
		l := openLibraries(source.FromBytes("model", nil, "", nil), m, nil)
		l.define("a.mtl", []byte(text))
		for name := range l.defined {
			l.index(name, true)
		}
		if err := m.Validate(); err != nil {
			t.Error(err)
		}
	})
}

func BenchmarkRead(b *testing.B) { format.Time(b, strip(300000)) }
