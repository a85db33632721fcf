package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"sync"

	"github.com/meshexport/meshexport"
	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

const (
	// scanSide gives the scan a million vertices and two million triangles.
	scanSide = 1000

	// A generated folder holds 0.glb and the files after it, and folderList, which lists their numbers.
	folderFiles, folderList = 1000, "list.txt"
)

// generateInputs writes the generated inputs that the run wants, and returns their paths.
func generateInputs(r *suite.Run) (paths []string, err error) {
	prop := func() *mesh.Model { return roughTorus(25, 20) }
	scan := sync.OnceValue(func() *mesh.Model { return roughTorus(scanSide, scanSide) })
	for _, input := range []struct {
		name  string
		build func() *mesh.Model
		write func(path string, m *mesh.Model) error
	}{
		{"prop.glb", prop, export},
		{fmt.Sprint(folderFiles, " props/"), prop, writeFolder},
		{"many-meshes.glb", func() *mesh.Model {
			return rigtest.Random(rigtest.Config{Meshes: 200, Vertices: 300, Joints: 80, Normals: true, Rigid: 20, Clips: 3})
		}, export},
		{"scan.glb", scan, export}, {"scan.obj", scan, writeScanOBJ}, {"scan.ply", scan, export}, {"scan.stl", scan, export},
	} {
		if !r.Wants(input.name) {
			continue
		}
		path := r.Folder + "/" + input.name
		if err := input.write(path, input.build()); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func export(path string, m *mesh.Model) error {
	return meshexport.Export(context.Background(), path, m, meshexport.ExportOptions{})
}

func writeFolder(folder string, m *mesh.Model) error {
	var list []byte
	for i := range folderFiles {
		if err := export(fmt.Sprint(folder, i, ".glb"), m); err != nil {
			return err
		}
		list = fmt.Appendln(list, i)
	}
	return os.WriteFile(folder+folderList, list, 0o666)
}

// sample returns a path, or the last file of a generated folder or of its conversion.
func sample(path string) string {
	if isFolder(path) {
		return fmt.Sprint(path, folderFiles-1, ".glb")
	}
	return path
}

// roughTorus returns a closed surface with rings × sides vertices and twice as many triangles.
// Noise makes its numbers as long to print, and as unlike each other, as a scanner's.
func roughTorus(rings, sides int) *mesh.Model {
	random := rand.New(rand.NewPCG(1, 1))
	vertices := &mesh.Vertices{}
	var indices []uint32
	at := func(ring, side int) uint32 { return uint32(ring%rings*sides + side%sides) }
	for ring := range rings {
		sinRing, cosRing := math.Sincos(2 * math.Pi * float64(ring) / float64(rings))
		centre := mesh.Vec3{float32(cosRing), 0, float32(sinRing)}
		for side := range sides {
			sinSide, cosSide := math.Sincos(2 * math.Pi * float64(side) / float64(sides))
			normal := centre.Mul(float32(cosSide)).Add(mesh.Vec3{0, float32(sinSide), 0})
			vertices.Positions = append(vertices.Positions, centre.Add(normal.Mul(0.3+0.001*random.Float32())))
			vertices.Normals = append(vertices.Normals, normal)
			a, b, c, d := at(ring, side), at(ring, side+1), at(ring+1, side+1), at(ring+1, side)
			indices = append(indices, a, b, c, a, c, d)
		}
	}
	node := mesh.NewNode("torus", mesh.None)
	node.Mesh = 0
	return &mesh.Model{
		Nodes:  []mesh.Node{node},
		Meshes: []mesh.Mesh{{Name: "torus", Primitives: []mesh.Primitive{{Vertices: vertices, Indices: indices, Material: mesh.None}}}},
	}
}

// writeScanOBJ writes 200 MB as other programs do. The UVs have seams, so the three numbers of a
// corner differ, which is slower to read than meshexport's own OBJ.
func writeScanOBJ(path string, m *mesh.Model) error {
	v := m.Meshes[0].Primitives[0].Vertices
	var text []byte
	for _, p := range v.Positions {
		text = fmt.Appendf(text, "v %.6f %.6f %.6f\n", p[0], p[1], p[2])
	}
	const uvSide = scanSide + 1
	for i := range uvSide * uvSide {
		text = fmt.Appendf(text, "vt %.6f %.6f\n", float64(i/uvSide)/scanSide, float64(i%uvSide)/scanSide)
	}
	for _, n := range v.Normals {
		text = fmt.Appendf(text, "vn %.4f %.4f %.4f\n", n[0], n[1], n[2])
	}
	corner := func(ring, side int) string {
		return fmt.Sprintf("%d/%d/%[1]d", 1+ring%scanSide*scanSide+side%scanSide, 1+ring*uvSide+side)
	}
	for i := range scanSide * scanSide {
		ring, side := i/scanSide, i%scanSide
		a, b, c, d := corner(ring, side), corner(ring, side+1), corner(ring+1, side+1), corner(ring+1, side)
		text = fmt.Appendf(text, "f %s %s %s\nf %[1]s %[3]s %s\n", a, b, c, d)
	}
	return os.WriteFile(path, text, 0o666)
}
