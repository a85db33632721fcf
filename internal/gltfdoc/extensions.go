package gltfdoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/source"
)

// The extensions that decide where vertices are, and that are understood.
const (
	Draco      = "KHR_draco_mesh_compression"
	Instancing = "EXT_mesh_gpu_instancing"
	Pointer    = "KHR_animation_pointer"

	quantization = "KHR_mesh_quantization"
	meshoptEXT   = "EXT_meshopt_compression"
	meshoptKHR   = "KHR_meshopt_compression"
)

// harmless holds parts of the names of extensions that are known to move no vertex.
var harmless = []string{
	"_materials_", "_texture_", "_lights_", "_techniques_", "_audio", "_xmp", "_physics", "_metadata",
	"VRM", "KHR_node_", "KHR_interactivity", "KHR_implicit_shapes", "KHR_blend", "EXT_mesh_features",
	"EXT_instance_features", "EXT_mesh_manifold", "MSFT_lod", "MSFT_packing_", "CESIUM_primitive_outline",
}

func (doc *Document) checkRequiredExtensions() error {
	const maxRequired = 256 // each unknown one costs a search of the JSON
	required := gjson.Parse(doc.Root.Get("extensionsRequired")).Array()
	if err := source.CheckCount("required extensions", len(required), maxRequired); err != nil {
		return err
	}
	for _, name := range required {
		if !doc.canRead(name.String()) {
			return fmt.Errorf("it requires the extension %.80q, which is not supported; export the model without it", name.String())
		}
	}
	return nil
}

// canRead reports whether an extension is understood, or cannot affect geometry.
func (doc *Document) canRead(extension string) bool {
	switch extension {
	case Draco, Instancing, Pointer, quantization, meshoptEXT, meshoptKHR:
		return true
	}
	for _, part := range harmless {
		if strings.Contains(extension, part) {
			return true
		}
	}
	usedIn := func(keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(doc.Root.Get(key), `"`+extension+`"`) })
	}
	return usedIn(listNames[Cameras:]) && !usedIn(listNames[:Cameras])
}
