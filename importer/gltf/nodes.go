package gltf

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

func (r *reader) readSkins() {
	r.model.Skins = gltfdoc.Decode(&r.Decoder, gltfdoc.Skins, func(d *decoder, _ int) (skin mesh.Skin) {
		d.Object(func(key string) {
			switch key {
			case "name":
				skin.Name = label(d.Text())
			case "joints":
				skin.Joints = d.Indices(gltfdoc.Nodes)
				r.Check(source.CheckCount("joints", len(skin.Joints), source.MaxJoints))
			case "inverseBindMatrices":
				skin.InverseBinds = gltfdoc.Cast[mesh.Mat4](numbers[float32](r, d.Index(gltfdoc.Accessors), 16))
			}
		})
		if n := len(skin.Joints); len(skin.InverseBinds) > n { // glTF allows more matrices than joints
			skin.InverseBinds = skin.InverseBinds[:n:n]
		}
		return skin
	})
}

func (r *reader) readNodes() {
	children, instancing := make([][]int, len(r.Lists[gltfdoc.Nodes])), make([]attributes, len(r.Lists[gltfdoc.Nodes]))
	r.model.Nodes = gltfdoc.DecodeInParallel(&r.Decoder, gltfdoc.Nodes, func(d *decoder, i int) (node mesh.Node) {
		node, children[i], instancing[i] = decodeNode(d)
		return node
	})
	if r.Failed() {
		return
	}
	for i := range r.model.Nodes {
		node := &r.model.Nodes[i]
		if node.Mesh == mesh.None {
			node.Skin, node.Weights = mesh.None, nil
			continue
		}
		node.Weights = r.reshape(node.Weights, len(node.Weights), len(r.model.Meshes[node.Mesh].Morphs), 0)
		if node.Copies = r.copies(instancing[i]); r.Failed() {
			r.Locate(fmt.Sprintf("nodes[%d]", i))
			return
		}
	}
	r.setParents(children)
}

func decodeNode(d *decoder) (node mesh.Node, children []int, instancing attributes) {
	node = mesh.NewNode("", mesh.None)
	d.Object(func(key string) {
		switch key {
		case "name":
			node.Name = label(d.Text())
		case "children":
			children = d.Indices(gltfdoc.Nodes)
		case "translation":
			decodeVector(d, node.Translation[:])
		case "rotation":
			var q mesh.Vec4
			decodeVector(d, q[:])
			node.Rotation = q.Quat()
		case "scale":
			decodeVector(d, node.Scale[:])
		case "matrix":
			node.Matrix = new(mesh.Mat4)
			decodeVector(d, node.Matrix[:])
		case "mesh":
			node.Mesh = d.Index(gltfdoc.Meshes)
		case "skin":
			node.Skin = d.Index(gltfdoc.Skins)
		case "weights":
			node.Weights = decodeFloats(d, nil)
		case "extensions":
			d.Extension(func(string) { instancing = decodeInstancing(d) }, gltfdoc.Instancing)
		}
	})
	if node.Matrix != nil {
		if node.Transform = mesh.Identity(); *node.Matrix == mgl32.Ident4() {
			node.Matrix = nil
		}
	}
	return node, children, instancing
}

func decodeInstancing(d *decoder) (instancing attributes) {
	d.Extension(func(string) {
		instancing = decodeAttributes(d, func(string) int { return d.Index(gltfdoc.Accessors) })
	}, "attributes")
	return instancing
}

// copySize is about the memory that an instance takes once it is posed.
const copySize = 512

func (r *reader) copies(instancing attributes) []mesh.Transform {
	if len(instancing) == 0 {
		return nil
	}
	count := r.Accessors[instancing[0].index].Count
	for _, a := range instancing {
		if found := r.Accessors[a.index].Count; found != count {
			r.Fail("accessor %d has %d elements, but the node has %d instances", a.index, found, count)
		}
	}
	if r.Check(r.file.Reserve(count, copySize)); r.Failed() {
		return nil
	}
	read := func(name string, width int) []float32 {
		if accessor, ok := instancing.get(name); ok {
			return numbers[float32](r, accessor, width)
		}
		return nil
	}
	copies := slices.Repeat([]mesh.Transform{mesh.Identity()}, count)
	for i, t := range gltfdoc.Cast[mesh.Vec3](read("TRANSLATION", 3)) {
		copies[i].Translation = t
	}
	for i, q := range gltfdoc.Cast[mesh.Vec4](read("ROTATION", 4)) {
		copies[i].Rotation = q.Quat()
	}
	for i, s := range gltfdoc.Cast[mesh.Vec3](read("SCALE", 3)) {
		copies[i].Scale = s
	}
	return copies
}
