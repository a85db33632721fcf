package gltf_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meshexport/meshexport/importer"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/internal/testenv"
	"github.com/meshexport/meshexport/mesh"
)

// triangle is a small file that uses most of the schema. Tests replace parts of its text.
const triangle = `{
"asset":{"version":"2.0"},
"scene":0,"scenes":[{"nodes":[0]}],
"nodes":[{"name":"root","children":[1,2]},{"name":"body","mesh":0,"skin":0},{"name":"bone","translation":[0,1,0]}],
"skins":[{"joints":[2]}],
"meshes":[{"weights":[0.5],"extras":{"targetNames":["smile"]},"primitives":[
 {"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":2},"material":0,"targets":[{"POSITION":3}]}]}],
"animations":[{"name":"grin","samplers":[{"input":4,"output":5}],"channels":[{"sampler":0,"target":{"node":1,"path":"weights"}}]}],
"materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}],
"textures":[{"source":0}],"images":[{"uri":"data:image/webp;base64,UklGRg=="}],
"accessors":[
 {"bufferView":0,"componentType":5126,"type":"VEC3","count":3},
 {"componentType":5121,"type":"VEC4","count":3},
 {"componentType":5126,"type":"VEC4","count":3},
 {"componentType":5126,"type":"VEC3","count":3,"sparse":{"count":2,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0}}},
 {"bufferView":0,"byteOffset":8,"componentType":5126,"type":"SCALAR","count":2},
 {"bufferView":0,"byteOffset":12,"componentType":5126,"type":"SCALAR","count":2}],
"bufferViews":[{"buffer":0,"byteLength":36},{"buffer":0,"byteOffset":36,"byteLength":4}],
"buffers":[{"byteLength":40,"uri":"BUFFER"}]}`

func buffer() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, 1, 0, 0, 0, 1, 0})
	return append(data, 1, 2, 1, 9)
}

// edited returns the triangle with each old text replaced by the new one that follows it.
func edited(t testing.TB, edits ...string) []byte {
	t.Helper()
	text := triangle
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("the file has no %s", edits[i])
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return []byte(strings.Replace(text, "BUFFER", "data:application/gltf-buffer;base64,"+base64.StdEncoding.EncodeToString(buffer()), 1))
}

func glb(t testing.TB, padding string) []byte {
	text := string(edited(t, `,"uri":"BUFFER"`, "")) + padding
	word := func(n int) string { return string(binary.LittleEndian.AppendUint32(nil, uint32(n))) }
	chunks := word(len(text)) + "JSON" + text + word(40) + "BIN\x00" + string(buffer())
	return []byte("glTF" + word(2) + word(12+len(chunks)) + chunks)
}

func load(t *testing.T, data []byte) *mesh.Model {
	t.Helper()
	m, err := importer.LoadBytes("triangle", data, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var modelOnly = cmp.Options{cmpopts.IgnoreFields(mesh.Model{}, "Source"), cmpopts.IgnoreFields(mesh.Image{}, "Read"), cmpopts.EquateApprox(0, 1e-6)}

func wantTriangle() *mesh.Model {
	m := &mesh.Model{
		Name:  "triangle",
		Scene: []int{0},
		Nodes: []mesh.Node{mesh.NewNode("root", mesh.None), mesh.NewNode("body", 0), mesh.NewNode("bone", 0)},
		Skins: []mesh.Skin{{Joints: []int{2}}},
		Meshes: []mesh.Mesh{{Morphs: []mesh.Morph{{Name: "smile", Weight: 0.5}}, Primitives: []mesh.Primitive{{Vertices: &mesh.Vertices{
			Positions:  []mesh.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
			Influences: 4, Joints: make([]uint16, 12), Weights: make([]float32, 12),
			Targets: []mesh.Target{{Positions: mesh.Deltas{Indices: []uint32{1, 2}, Values: []mesh.Vec3{{0, 0, 0}, {1, 0, 0}}}}},
		}}}}},
		Clips:     []mesh.Clip{{Name: "grin", Channels: []mesh.Channel{{Node: 1, Property: mesh.Weights, Times: []float32{0, 1}, Values: []float32{1, 0}}}}},
		Materials: []mesh.Material{mesh.NewMaterial("")},
		Images:    []mesh.Image{{MIMEType: "image/webp"}},
	}
	m.Nodes[1].Mesh, m.Nodes[1].Skin, m.Nodes[2].Translation = 0, 0, mesh.Vec3{0, 1, 0}
	m.Materials[0].BaseColorMap = &mesh.Texture{}
	return m
}

const (
	nodeTarget    = `"node":1,"path":"weights"`
	pointerTarget = `"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":"%s"}}`
)

func TestSpellingsOfOneModel(t *testing.T) {
	var utf16 []byte
	for _, c := range edited(t) {
		utf16 = append(utf16, c, 0)
	}
	for name, data := range map[string][]byte{
		"plain":                  edited(t),
		"byte order mark":        append([]byte("\ufeff"), edited(t)...),
		"UTF-16":                 append([]byte("\xff\xfe"), utf16...),
		"GLB at each alignment":  glb(t, ""),
		"GLB padded by 1":        glb(t, " "),
		"GLB padded with zeros":  glb(t, "\x00\x00"),
		"GLB with bytes after":   append(glb(t, "   "), "more than a chunk header"...),
		"integers as floats":     edited(t, `"count":3`, `"count":3.0`, "5126", "5.126e3", `"joints":[2]`, `"joints":[2.0]`),
		"escapes in keys":        edited(t, `"count":3`, `"c\u006funt" : 3`, `"name":"root"`, `"name":"r\u006fot"`, `"VEC3"`, `"VEC\u0033"`),
		"a list twice":           edited(t, `"scene":0,`, `"skins":[{},{}],"cameras":[{}],"cameras":null,"scene":0,`),
		"null for absent":        edited(t, `"name":"bone"`, `"name":"bone","mesh":null,"matrix":null,"extensions":[]`),
		"[] for {}":              edited(t, `"name":"bone"`, `"name":"bone","extensions":{"EXT_mesh_gpu_instancing":[]}`),
		"-1 for absent":          edited(t, `{"POSITION":3}`, `{"POSITION":3,"TANGENT":-1}`, `"materials":[{`, `"materials":[{"normalTexture":{"index":-1},`),
		"names on the primitive": edited(t, `"extras":{"targetNames":["smile"]},`, "", `"material":0`, `"material":0,"extras":{"targetNames":["smile"]}`),
		"surplus weights":        edited(t, "[0.5]", "[0.5,1]"),
		"no default scene":       edited(t, `"scene":0,`, ""),
		"a root twice":           edited(t, `"nodes":[0]`, `"nodes":[0,0]`),
		"pointer to a node":      edited(t, nodeTarget, fmt.Sprintf(pointerTarget, "/nodes/1/weights")),
		"pointer to a mesh":      edited(t, nodeTarget, fmt.Sprintf(pointerTarget, "/meshes/0/weights")),
		"pointer to a material":  edited(t, `"channels":[`, `"channels":[{"sampler":0,"target":{`+fmt.Sprintf(pointerTarget, "/materials/0/alphaCutoff")+`}},`),
		"channel with no node":   edited(t, `"channels":[`, `"channels":[{"sampler":0,"target":{"node":-1,"path":"scale"}},`),
		"image by an extension":  edited(t, `{"source":0}`, `{"extensions":{"EXT_texture_webp":{"source":0}}}`),
		"a material's extension": edited(t, `"scene":0`, `"extensionsRequired":["ACME_fur"],"scene":0`, `"materials":[{`, `"materials":[{"extensions":{"ACME_fur":{}},`),
	} {
		t.Run(name, func(t *testing.T) {
			m := load(t, data)
			if diff := cmp.Diff(wantTriangle(), m, modelOnly); diff != "" {
				t.Error(diff)
			}
			if image, err := m.Images[0].Read(); string(image) != "RIFF" {
				t.Errorf("the image is %q, %v", image, err)
			}
		})
	}
}

func TestMeanings(t *testing.T) {
	for _, tc := range []struct {
		name  string
		edits []string
		want  func(*mesh.Model)
	}{
		{"zero scale", []string{`"name":"root"`, `"name":"root","scale":[0,0,0]`}, func(m *mesh.Model) { m.Nodes[0].Scale = mesh.Vec3{} }},
		{"no scenes", []string{`"scene":0,"scenes":[{"nodes":[0]}],`, ""}, func(m *mesh.Model) { m.Scene = nil }},
		{"empty scene", []string{`{"nodes":[0]}`, "{}"}, func(m *mesh.Model) { m.Scene = []int{} }},
		{"sparse indices out of order", []string{`{"bufferView":1,`, `{"bufferView":1,"byteOffset":1,`}, func(m *mesh.Model) {
			m.Meshes[0].Primitives[0].Vertices.Targets[0].Positions = mesh.Deltas{Values: []mesh.Vec3{{}, {1, 0, 0}, {}}}
		}},
		{"a channel narrower than its mesh", []string{`{"POSITION":3}`, `{"POSITION":3},{}`}, func(m *mesh.Model) {
			v := m.Meshes[0].Primitives[0].Vertices
			v.Targets, m.Meshes[0].Morphs = append(v.Targets, mesh.Target{}), append(m.Meshes[0].Morphs, mesh.Morph{})
			m.Clips[0].Channels[0].Values = []float32{1, 0, 0, 0}
		}},
		{"a node's weights beat its mesh's channel", []string{nodeTarget, fmt.Sprintf(pointerTarget, "/meshes/0/weights"), `"skin":0`, `"skin":0,"weights":[1]`}, func(m *mesh.Model) {
			m.Nodes[1].Weights, m.Clips[0].Channels = []float32{1}, []mesh.Channel{}
		}},
		{"colours with no alpha", []string{`"POSITION":0`, `"POSITION":0,"COLOR_0":0`}, func(m *mesh.Model) {
			m.Meshes[0].Primitives[0].Vertices.Colors = []mesh.Vec4{{0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}}
		}},
		{"texture transform", []string{`{"index":0}`, `{"index":0,"extensions":{"KHR_texture_transform":{"offset":[5,6],"scale":[2,3],"rotation":1.5707963,"texCoord":1}}}`}, func(m *mesh.Model) {
			m.Materials[0].BaseColorMap = &mesh.Texture{UVSet: 1, Transform: &mesh.Mat3{0, -2, 0, 3, 0, 0, 5, 6, 1}}
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			want := wantTriangle()
			tc.want(want)
			if diff := cmp.Diff(want, load(t, edited(t, tc.edits...)), modelOnly); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPrimitivesWithTheSameAccessorsShareVertices(t *testing.T) {
	m := load(t, edited(t, `"primitives":[`, `"primitives":[{"attributes":{"POSITION":0}},
		{"attributes":{"WEIGHTS_0":2,"JOINTS_0":1,"POSITION":0},"targets":[{"POSITION":3}]},`))
	if p := m.Meshes[0].Primitives; p[0].Vertices == p[1].Vertices || p[1].Vertices != p[2].Vertices {
		t.Errorf("got %v, want only the last two to share", p)
	}
}

func TestRefusals(t *testing.T) {
	const zeros = `{"componentType":5121,"type":"VEC4","count":3}`
	huge := func(count int) string { return fmt.Sprintf(`{"componentType":5126,"type":"VEC3","count":%d}`, count) }
	for _, tc := range []struct {
		data  []byte
		cause string
	}{
		{glb(t, "")[:10], "truncated"},
		{glb(t, "")[:500], "truncated"},
		{edited(t)[:500], "truncated"},
		{edited(t, `"scene":0,`, `"scene":0,,`), "line 3, column 11"},
		{edited(t, `"scene":0`, `"extras":`+strings.Repeat("[", 1e6)), "nests deeper"},
		{edited(t, `"2.0"`, `"3.0"`), "only glTF 2.0"},
		{edited(t, `"scene":0`, `"extensionsRequired":["ACME_fur"],"scene":0`, `"material":0`, `"extensions":{"ACME_fur":{}}`), `"ACME_fur"`},
		{edited(t, `"scene":0`, `"cameras":{},"scene":0`), "cameras: found an object, expected an array"},
		{edited(t, `"scene":0`, `"cameras":[`+strings.Repeat("0,", 4e6)+`0],"scene":0`), "cameras: it has more elements than the limit of 4000000"},
		{append(edited(t), "{}"...), "not valid at line 19"},
		{edited(t, `[0,1,0]`, `[0,"1",0]`), `nodes[2].translation[1]: found "1", expected a number`},
		{edited(t, `"scene":0`, `"scene":1`), "scene: found 1"},
		{edited(t, `[1,2]`, `[1,null]`), "nodes[0].children[1]: found null"},
		{edited(t, `"mesh":0`, `"mesh":0.5`), "nodes[1].mesh: found 0.5"},
		{edited(t, `[0,1,0]`, `[0,1]`), "nodes[2].translation: found 2 numbers"},
		{edited(t, `[0,1,0]`, `[0,1e99,0]`), "finite"},
		{edited(t, `"name":"bone"`, `"children":[0]`), "cycle: nodes 0, 2"},
		{edited(t, `"name":"bone"`, `"children":[1]`), "node 1 is a child of both"},
		{edited(t, `"joints":[`, `"joints":[`+strings.Repeat("2,", 65535)), "65536 joints"},
		{edited(t, `"sampler":0`, `"sampler":1`), "animations[0].channels[0].sampler"},
		{edited(t, `"path":"weights"`, `"path":"scale"`), "need 6 numbers"},
		{edited(t, `,"WEIGHTS_0":2`, ""), "WEIGHTS_0"},
		{edited(t, zeros, huge(4)), "meshes[0].primitives[0]: JOINTS_0 (accessor 1) has 4 elements"},
		{edited(t, `"byteLength":36`, `"byteLength":36,"byteStride":8`), "byteStride"},
		{edited(t, `"byteOffset":36`, `"byteOffset":37`), "past the end of buffer 0"},
		{edited(t, `{"bufferView":1,`, `{"bufferView":1,"byteOffset":2,`), "replaces element 9"},
		{edited(t, `,"uri":"BUFFER"`, ""), "buffer 0 has no data"},
		{edited(t, "BUFFER", "data:;base64,!"), "data URI is damaged"},
		{edited(t, zeros, huge(2e9), `"POSITION":0`, `"POSITION":1`), "limit is 250000000"},
		{edited(t, zeros, huge(1e7), `"POSITION":0`, `"POSITION":1`), "would decode to more than"},
		{edited(t, `],
"bufferViews"`, ","+huge(2e6)+`],"bufferViews"`, `"skin":0`, `"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"_ID":6}}}`), "would decode to more than"},
	} {
		if _, err := importer.LoadBytes("triangle", tc.data, importer.Options{}); err == nil || !strings.Contains(err.Error(), tc.cause) {
			t.Errorf("got %v, want %q", err, tc.cause)
		}
	}
}

func TestALongListGivesItsFirstFault(t *testing.T) {
	const good = `{"componentType":5126,"type":"VEC3","count":3},`
	filler := strings.Repeat(good, 3000)
	data := edited(t, `"accessors":[`, `"accessors":[`+filler+`{"count":-1},`+filler+`{"count":-2},`)
	if _, err := importer.LoadBytes("long", data, importer.Options{}); err == nil || !strings.Contains(err.Error(), "accessors[3000].count: found -1") {
		t.Errorf("got %v", err)
	}
}

func TestCorpusPoses(t *testing.T) {
	for _, path := range testenv.Models(t, "humans", "gltf", "cases/accept", "compressed") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m, err := importer.Load(path, importer.Options{})
			if err != nil {
				t.Fatal(err)
			}
			rig := rigtest.Rig(m)
			poser, out := mesh.NewPoser(rig, mesh.LinearBlend), rigtest.NewOutput(rig, 1)
			for _, want := range rigtest.ReadExpected(t, path) {
				if err := poser.Animate(out, want.Playback()); err != nil {
					t.Fatal(err)
				}
				if err := want.Check(rig.Parts, out.Positions, out.Normals); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
