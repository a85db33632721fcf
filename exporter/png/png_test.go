package png_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	stdpng "image/png"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/exporttest"
	"github.com/meshexport/meshexport/exporter/png"
	"github.com/meshexport/meshexport/internal/humanoid"
	"github.com/meshexport/meshexport/mesh"
)

type picture struct{ *image.RGBA }

func decode(t *testing.T, file *bytes.Buffer) picture {
	t.Helper()
	decoded, err := stdpng.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return picture{decoded.(*image.RGBA)}
}

func render(t *testing.T, m *mesh.Model) picture {
	t.Helper()
	return decode(t, &exporttest.Export(t, png.Exporter{}, m, exporter.Options{}).Main)
}

func (p picture) center() color.RGBA { return p.RGBAAt(p.Rect.Dx()/2, p.Rect.Dy()/2) }

// survey returns the box around what is not backdrop, and how many pixels have each colour in it.
func (p picture) survey() (box image.Rectangle, colors map[color.RGBA]int) {
	colors = map[color.RGBA]int{}
	for y := range p.Rect.Dy() {
		for x := range p.Rect.Dx() {
			if c := p.RGBAAt(x, y); c != p.RGBAAt(0, 0) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
				colors[c]++
			}
		}
	}
	return box, colors
}

// squares returns a model with a square that faces the viewer for each colour, each behind the last.
func squares(colors ...mesh.Vec4) *mesh.Model {
	m := exporttest.Textured("")
	m.Materials, m.Meshes[0].Primitives = nil, nil
	for i, c := range colors {
		z := -0.1 * float32(i)
		material := mesh.NewMaterial("")
		material.BaseColor = c
		m.Materials = append(m.Materials, material)
		m.Meshes[0].Primitives = append(m.Meshes[0].Primitives, mesh.Primitive{Mode: mesh.TriangleFan, Material: i, Vertices: &mesh.Vertices{
			Positions: []mesh.Vec3{{0, 0, z}, {1, 0, z}, {1, 1, z}, {0, 1, z}},
			UVs:       [][]mesh.Vec2{make([]mesh.Vec2, 4)},
		}})
	}
	return m
}

var red, blue, white = mesh.Vec4{1, 0, 0, 1}, mesh.Vec4{0, 0, 1, 1}, mesh.Vec4{1, 1, 1, 1}

func TestColorAtTheCenter(t *testing.T) {
	for _, tc := range []struct {
		name  string
		front mesh.Vec4
		edit  func(*mesh.Material, *mesh.Primitive)
		want  [3]bool // which channels are bright
	}{
		{"the nearer surface", red, func(*mesh.Material, *mesh.Primitive) {}, [3]bool{true, false, false}},
		{"a texture", white, func(m *mesh.Material, _ *mesh.Primitive) { m.BaseColorMap = &mesh.Texture{} }, [3]bool{false, true, false}},
		{"vertex colours", white, func(_ *mesh.Material, p *mesh.Primitive) {
			p.Vertices.Colors = []mesh.Vec4{red, red, red, red}
		}, [3]bool{true, false, false}},
		{"masked out", mesh.Vec4{1, 0, 0, 0.4}, func(m *mesh.Material, _ *mesh.Primitive) { m.AlphaMode = mesh.Mask }, [3]bool{false, false, true}},
		{"blended", mesh.Vec4{1, 0, 0, 0.5}, func(m *mesh.Material, _ *mesh.Primitive) { m.AlphaMode = mesh.Blend }, [3]bool{true, false, true}},
		{"a back face hides nothing", red, func(_ *mesh.Material, p *mesh.Primitive) { p.Indices = []uint32{3, 2, 1, 0} }, [3]bool{false, false, true}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			m := squares(tc.front, blue)
			tc.edit(&m.Materials[0], &m.Meshes[0].Primitives[0])
			if c := render(t, m).center(); [3]bool{c.R > 110, c.G > 110, c.B > 110} != tc.want {
				t.Errorf("the centre is %v", c)
			}
		})
	}
}

func TestEachKindOfImage(t *testing.T) {
	area, green := image.Rect(0, 0, 2, 2), color.NRGBA{G: 0xff, A: 0xff}
	for name, tc := range map[string]struct {
		pixels draw.Image
		encode func(io.Writer, image.Image) error
	}{
		"opaque":   {image.NewRGBA(area), stdpng.Encode},
		"paletted": {image.NewPaletted(area, color.Palette{color.Black, green}), stdpng.Encode},
		"16 bits":  {image.NewNRGBA64(area), stdpng.Encode},
		"JPEG":     {image.NewRGBA(area), func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }},
	} {
		draw.Draw(tc.pixels, area, image.NewUniform(green), image.Point{}, draw.Src)
		m := squares(white)
		m.Materials[0].BaseColorMap = &mesh.Texture{}
		m.Images[0].Read = func() ([]byte, error) {
			var file bytes.Buffer
			err := tc.encode(&file, tc.pixels)
			return file.Bytes(), err
		}
		if c := render(t, m).center(); c.R > 50 || c.G < 150 || c.B > 50 {
			t.Errorf("%s: green is drawn as %v", name, c)
		}
	}
}

func TestMirroredCopyKeepsItsFront(t *testing.T) {
	m := squares(red, blue)
	m.Materials[1].DoubleSided = true // so it would hide a red square that faced away
	mirror := mesh.Identity()
	mirror.Scale[0] = -1
	m.Nodes[0].Copies = []mesh.Transform{mesh.Identity(), mirror}
	p := render(t, m)
	for _, x := range []int{200, 560} {
		if c := p.RGBAAt(x, p.Rect.Dy()/2); c.R < 110 || c.B > 110 {
			t.Errorf("column %d is %v, want red", x, c)
		}
	}
}

func TestPictureIsTheSameOnAnyNumberOfCores(t *testing.T) {
	m := humanoid.Model()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := render(t, m)
	runtime.GOMAXPROCS(7)
	if !bytes.Equal(alone.Pix, render(t, m).Pix) {
		t.Error("the pictures differ")
	}
}

func TestFramedSmoothAndSeamlessAtAnySize(t *testing.T) {
	for _, size := range []float32{1e-6, 1, 1e6} {
		m := squares(white)
		m.Nodes[0].Scale = mesh.Vec3{size, size, size}
		p := render(t, m)
		box, colors := p.survey()
		if !box.In(p.Rect.Inset(20)) || box.Dy() < p.Rect.Dy()*4/5 {
			t.Errorf("size %v fills %v", size, box)
		}
		if len(colors) < 5 {
			t.Errorf("size %v has %d colours, so its edges are jagged", size, len(colors))
		}
		if _, inside := (picture{p.SubImage(image.Rect(200, 200, 560, 560)).(*image.RGBA)}).rebased().survey(); len(inside) > 0 {
			t.Errorf("size %v has a seam of %v", size, inside)
		}
		if backdrop := p.RGBAAt(0, 0); int(p.center().G)-int(backdrop.G) < 100 {
			t.Errorf("white is %v against %v", p.center(), backdrop)
		}
	}
}

// rebased returns the picture with its top left at the origin.
func (p picture) rebased() picture {
	p.Rect = p.Rect.Sub(p.Rect.Min)
	return p
}

func TestPointsAndLinesShow(t *testing.T) {
	for mode, want := range map[mesh.Mode][2]int{mesh.Points: {40, 120}, mesh.LineLoop: {4000, 10_000}} {
		m := squares(red)
		m.Meshes[0].Primitives[0].Mode = mode
		_, colors := render(t, m).survey()
		pixels := 0
		for _, count := range colors {
			pixels += count
		}
		if pixels < want[0] || pixels > want[1] {
			t.Errorf("mode %d covers %d pixels, want %v", mode, pixels, want)
		}
	}
}

func TestSequenceSharesOneCamera(t *testing.T) {
	m := squares(red)
	m.Clips = []mesh.Clip{{Channels: []mesh.Channel{{Times: []float32{0, 1}, Values: []float32{0, 0, 0, 3, 0, 0}}}}}
	out := exporttest.Export(t, png.Exporter{}, m, exporter.Options{FPS: 1})
	first, _ := decode(t, out.Side["model_0000.png"]).survey()
	last, _ := decode(t, out.Side["model_0001.png"]).survey()
	if first.Empty() || first.Max.X >= last.Min.X {
		t.Errorf("a square that moves right goes from %v to %v", first, last)
	}
}

func TestAnyFiniteCoordinatesDraw(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	extreme := func() float32 { return [...]float32{0, 1, -1, 1e-44, 3e38, -3e38, 1e19}[random.IntN(7)] }
	for i := range 21 {
		m := exporttest.Textured("")
		m.Materials[0].AlphaMode, m.Meshes[0].Primitives[0].Mode = mesh.AlphaMode(i%3), mesh.Mode(i%7)
		v := m.Meshes[0].Primitives[0].Vertices
		for c := range 2 {
			v.Positions[c][random.IntN(3)], v.UVs[0][c][c] = extreme(), extreme()
		}
		if p := render(t, m); p.Rect.Dx() != 768 || !p.Opaque() {
			t.Errorf("%v gives a picture of %v", v.Positions, p.Rect)
		}
	}
}

func TestEndlessLayersAreRefused(t *testing.T) {
	m := exporttest.Tetrahedron()
	p := &m.Meshes[0].Primitives[0]
	p.Indices = slices.Repeat(p.Indices, 10_000)
	err := png.Exporter{}.Export(t.Context(), new(exporter.Memory), m, exporter.Options{})
	if err == nil || !strings.Contains(err.Error(), "too dense") {
		t.Errorf("the error is %v", err)
	}
}
