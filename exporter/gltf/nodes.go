package gltf

import (
	"slices"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

func (e *editor) writeSkins() {
	for i, now := range e.now.Skins {
		was := at(e.was.Skins, i, gltfdoc.SkinOutline{})
		sameJoints := i < len(e.was.Skins) && slices.Equal(was.Joints, now.Joints)
		if sameJoints && was.Name == now.Name && was.InverseBinds == now.InverseBinds {
			continue
		}
		json := e.get(gltfdoc.Skins, i)
		setIf(&json, was.Name != now.Name, "name", nameText(now.Name))
		setIf(&json, !sameJoints, "joints", indicesText(now.Joints))
		setIf(&json, !sameJoints, "skeleton", "")
		if binds := mesh.Floats(e.model.Skins[i].InverseBinds); len(binds) == 0 {
			json.Set("inverseBindMatrices", "")
		} else if was.InverseBinds != now.InverseBinds {
			json.Set("inverseBindMatrices", accessor(e, matrixKind, binds, json.Get("inverseBindMatrices")))
		}
		e.put(gltfdoc.Skins, i, json.String())
	}
}

func (e *editor) writeNodes() {
	var hadChildren, children [][]int
	if !e.sameParents() {
		hadChildren, children = childrenOf(e.was.Nodes), childrenOf(e.model.Nodes)
	}
	blank := mesh.NewNode("", mesh.None)
	for i := range e.model.Nodes {
		was, now := at(e.was.Nodes, i, blank), e.allowedNode(i)
		sameChildren := slices.Equal(at(hadChildren, i, nil), at(children, i, nil))
		samePlace := was.Transform == now.Transform && equalPointers(was.Matrix, now.Matrix) && !e.hasAnimatedMatrix(i)
		sameWeights, sameCopies := slices.Equal(was.Weights, now.Weights), slices.Equal(was.Copies, now.Copies)
		if i < len(e.was.Nodes) && sameChildren && samePlace && sameWeights && sameCopies && was.Name == now.Name && was.Mesh == now.Mesh && was.Skin == now.Skin {
			continue
		}
		json := e.get(gltfdoc.Nodes, i)
		setIf(&json, was.Name != now.Name, "name", nameText(now.Name))
		setIf(&json, !sameChildren, "children", indicesText(at(children, i, nil)))
		if !samePlace {
			writePlace(&json, now)
		}
		setIf(&json, was.Mesh != now.Mesh, "mesh", indexText(now.Mesh))
		setIf(&json, was.Skin != now.Skin, "skin", indexText(now.Skin))
		setIf(&json, !sameWeights, "weights", floatsText(now.Weights))
		if !sameCopies {
			e.writeCopies(&json, now.Copies, len(was.Copies))
		}
		e.put(gltfdoc.Nodes, i, json.String())
	}
}

// allowedNode returns a node less what glTF forbids it to have and posing ignores.
func (e *editor) allowedNode(i int) mesh.Node {
	node := e.model.Nodes[i]
	if node.Matrix != nil && e.animated[i] {
		node.Transform, _ = mesh.Decompose(*node.Matrix)
		node.Matrix = nil
	}
	if node.Mesh == mesh.None {
		node.Skin, node.Weights, node.Copies = mesh.None, nil, nil
		return node
	}
	m := &e.now.Meshes[node.Mesh]
	if len(m.Weights) == 0 {
		node.Weights = nil
	}
	isSkinned := func(p gltfdoc.PrimitiveOutline) bool { return p.Influences != 0 }
	if node.Skin != mesh.None && e.edited[gltfdoc.Meshes] != nil && !slices.ContainsFunc(m.Primitives, isSkinned) {
		node.Skin = mesh.None
	}
	return node
}

// hasAnimatedMatrix also sees an identity matrix, which the model does not keep.
func (e *editor) hasAnimatedMatrix(node int) bool {
	return e.animated[node] && e.get(gltfdoc.Nodes, node).Get("matrix") != ""
}

func (e *editor) sameParents() bool {
	for i := range min(len(e.was.Nodes), len(e.model.Nodes)) {
		if e.was.Nodes[i].Parent != e.model.Nodes[i].Parent {
			return false
		}
	}
	return len(e.was.Nodes) == len(e.model.Nodes)
}

func childrenOf(nodes []mesh.Node) [][]int {
	children := make([][]int, len(nodes))
	for i := range nodes {
		if parent := nodes[i].Parent; parent != mesh.None {
			children[parent] = append(children[parent], i)
		}
	}
	return children
}

func equalPointers[T comparable](a, b *T) bool {
	return a == b || a != nil && b != nil && *a == *b
}

func writePlace(json *object, node mesh.Node) {
	matrix := ""
	if node.Matrix != nil {
		matrix, node.Transform = floatsText(node.Matrix[:]), mesh.Identity()
	}
	rotation := unitRotation(node.Rotation.V.Vec4(node.Rotation.W))
	json.Set("matrix", matrix)
	json.Set("translation", unlessDefault(node.Translation[:], 0, 0, 0))
	json.Set("rotation", unlessDefault(rotation[:], 0, 0, 0, 1))
	json.Set("scale", unlessDefault(node.Scale[:], 1, 1, 1))
}

// writeCopies keeps the source's other attributes of each copy, unless the count has changed.
func (e *editor) writeCopies(json *object, copies []mesh.Transform, had int) {
	const path = "extensions." + gltfdoc.Instancing
	setIf(json, len(copies) != had, path, "")
	if len(copies) == 0 {
		return
	}
	translations, rotations, scales := make([]mesh.Vec3, len(copies)), make([]mesh.Vec4, len(copies)), make([]mesh.Vec3, len(copies))
	for i, t := range copies {
		translations[i], rotations[i], scales[i] = t.Translation, unitRotation(t.Rotation.V.Vec4(t.Rotation.W)), t.Scale
	}
	json.Set(path+".attributes.TRANSLATION", accessor(e, vectorKind, mesh.Floats(translations), ""))
	json.Set(path+".attributes.ROTATION", accessor(e, rotationKind, mesh.Floats(rotations), ""))
	json.Set(path+".attributes.SCALE", accessor(e, vectorKind, mesh.Floats(scales), ""))
	e.declare("extensionsUsed", gltfdoc.Instancing)
	e.declare("extensionsRequired", gltfdoc.Instancing)
}
