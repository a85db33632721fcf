package usd

import (
	"cmp"

	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/mesh"
)

// branch is what lies under the root prim, or under the Xform of a joint that places rigid spans.
type branch struct {
	uses   []use
	joints []int
}

// use is one span showing one geometry.
type use struct {
	span *mesh.Span
	*geometry
}

// geometryKey is equal for spans whose prims have the same content.
type geometryKey struct {
	mesh      int
	vertices  *mesh.Vertices
	firstBind int // mesh.None if rigid
}

// scene is the tree of prims that show the spans.
type scene struct {
	*stage
	top      branch
	branches []branch    // by joint
	shared   []*geometry // those that several prims show
}

func (s *stage) newScene() *scene {
	c := &scene{stage: s, branches: make([]branch, len(s.rig.Joints))}
	placesMesh := make([]bool, len(s.rig.Joints))
	known := map[geometryKey][]*geometry{}
	for i := range s.rig.Spans {
		span := &s.rig.Spans[i]
		key, b := geometryKey{span.Mesh, span.Vertices, span.FirstBind}, &c.top
		if !span.Skinned {
			joint := s.rig.Binds[span.FirstBind].Joint
			key.firstBind, b, placesMesh[joint] = mesh.None, &c.branches[joint], true
		}
		geometries, seen := known[key]
		if !seen {
			geometries = s.newGeometries(span)
			known[key] = geometries
		}
		for _, g := range geometries {
			b.uses = append(b.uses, use{span, g})
			if (seen || span.Copies > 1) && !g.shared {
				g.shared, c.shared = true, append(c.shared, g)
			}
		}
	}
	for j, needed := range s.withAncestors(placesMesh) {
		if needed {
			b := &c.top
			if parent := s.rig.Joints[j].Parent; parent != mesh.None {
				b = &c.branches[parent]
			}
			b.joints = append(b.joints, j)
		}
	}
	return c
}

// write writes the scene under the root prim, some of whose children's names are taken.
func (c *scene) write(names unique.Names) {
	c.writeShared()
	c.writeBranch(&c.top, names)
}

// writeShared writes once the geometry that several prims show. A class is not itself drawn.
func (c *scene) writeShared() {
	if len(c.shared) == 0 {
		return
	}
	names := unique.Names{}
	c.open("class Scope", primName{id: sharedScope}, "")
	for _, g := range c.shared {
		id := newName(names, c.rig.Model.Meshes[g.span.Mesh].Name, "mesh").id
		g.reference = "prepend references = " + c.path(sharedScope, id)
		c.open("def "+g.kind(), primName{id: id}, g.schemas())
		g.write()
		c.close()
	}
	c.close()
}

func (c *scene) writeBranch(b *branch, names unique.Names) {
	for _, u := range b.uses {
		for copyIndex := range u.span.Copies {
			c.writeUse(u, copyIndex, names)
		}
	}
	for _, joint := range b.joints {
		c.open("def Xform", newName(names, c.rig.Joints[joint].Name, "node"), "")
		c.writeTransform(joint)
		c.writeBranch(&c.branches[joint], unique.Names{})
		c.close()
	}
}

// writeUse writes the prim that shows a geometry for one copy of a span.
func (c *scene) writeUse(u use, copyIndex int, names unique.Names) {
	span, node := u.span, &c.rig.Model.Nodes[u.span.Node]
	name := c.rig.Model.Meshes[span.Mesh].Name
	if span.Skinned { // no Xform bears the node's name
		name = cmp.Or(node.Name, name)
	}
	if u.shared {
		c.open("def "+u.kind(), newName(names, name, "mesh"), u.reference)
	} else {
		c.open("def "+u.kind(), newName(names, name, "mesh"), u.schemas())
		u.write()
	}
	if targets := len(span.Vertices.Targets); targets > 0 {
		c.tokens("uniform token[] skel:blendShapes", c.skeleton.targets[span.FirstTarget:][:targets])
	}
	if !span.Skinned && len(node.Copies) > 0 {
		c.writeMatrix(c.rig.Binds[span.FirstBind+copyIndex].Offset)
	}
	c.close()
}
