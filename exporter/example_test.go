package exporter_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/obj"
	"github.com/meshexport/meshexport/exporter/stl"
	"github.com/meshexport/meshexport/importer"
	"github.com/meshexport/meshexport/mesh"
)

func ExampleRegistry() {
	var formats exporter.Registry
	if err := formats.Register(obj.Exporter{}, stl.Exporter{}); err != nil {
		log.Fatal(err)
	}
	e, err := formats.ForPath("prints/part.STL")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Format().Name)

	_, err = formats.Lookup("fbx")
	fmt.Println(err)
	// Output:
	// stl
	// unknown format "fbx"; the formats are obj, stl
}

func ExampleMemory() {
	model, err := importer.Load("../testdata/humanoid.glb", importer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out := &exporter.Memory{FileName: "walk.obj"}
	if err := (obj.Exporter{}).Export(context.Background(), out, model, exporter.Options{Clip: "walk", FPS: 2}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(slices.Sorted(maps.Keys(out.Side)))
	// Output: [walk.mtl walk_0000.obj walk_0001.obj walk_0002.obj]
}

func ExampleOptions_Moments() {
	clips := []mesh.RigClip{{Name: "idle", Duration: 3}, {Name: "walk", Duration: 1}}
	fmt.Println(exporter.Options{Clip: "walk", FPS: 4, Loop: true}.Moments(clips))
	// Output: 1 [0 0.25 0.5 0.75] <nil>
}

func ExampleSideNames() {
	names := exporter.NewSideNames("hero.obj")
	fmt.Println(names.New("", ".mtl"), names.New("old brass", ".png"), names.New("Old/Brass", ".png"))
	// Output: hero.mtl hero_old_brass.png hero_Old_Brass_2.png
}
