package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// converter is a program that converts files.
type converter struct {
	name          string
	reads, writes []string // extensions
	file          func(in, out string) []string
	folder        func(in, out string) []string // of GLB files, to GLB; nil if it would take minutes
}

// converters returns meshexport, then the peers that are installed. Each is asked for the same
// kind of file, with no compression or quantization.
func converters(meshexport string) []converter {
	static := []string{".glb", ".obj", ".ply", ".stl"}
	all := append([]string{".gltf"}, static...)
	ours := func(in, out string) []string { return []string{meshexport, "-o", out, in} }
	gltfpack := func(in, out string) []string { return []string{"gltfpack", "-noq", "-i", in, "-o", out} }
	assimp := func(in, out string) []string {
		binary := map[string]string{".glb": "glb2", ".obj": "obj", ".ply": "plyb", ".stl": "stlb"}
		return []string{"assimp", "export", in, out, "-f" + binary[filepath.Ext(out)]}
	}
	list := []converter{
		{"meshexport", all, append(static, ".usdz"), ours, func(in, out string) []string { return append(ours(in, out), "-f", "glb") }},
		{"gltfpack", []string{".glb", ".gltf", ".obj"}, []string{".glb"}, gltfpack, onEachCore(gltfpack)},
		{"assimp", all, static, assimp, onEachCore(assimp)},
		{"glTF-Transform", []string{".glb", ".gltf"}, []string{".glb"}, func(in, out string) []string { return []string{"gltf-transform", "copy", in, out} }, nil},
	}
	return slices.DeleteFunc(list, func(c converter) bool {
		_, err := exec.LookPath(c.file("", "")[0])
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s is left out: %v\n", c.name, err)
		}
		return err != nil
	})
}

// onEachCore converts a generated folder with a process for each file, as many at once as there are cores.
func onEachCore(file func(in, out string) []string) func(in, out string) []string {
	return func(in, out string) []string {
		xargs := []string{"xargs", "-a", in + folderList, "-P", strconv.Itoa(runtime.GOMAXPROCS(0)), "-I{}"}
		return append(xargs, file(in+"{}.glb", out+"{}.glb")...)
	}
}

// command returns nil if the program has no part in a conversion.
func (c converter) command(in, out string) []string {
	switch {
	case isFolder(in) && c.folder != nil:
		return c.folder(in, out)
	case slices.Contains(c.reads, filepath.Ext(in)) && slices.Contains(c.writes, filepath.Ext(out)):
		return c.file(in, out)
	}
	return nil
}
