package kernels

import (
	"slices"

	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// A body model ties morphs and joints together in both directions: rotations drive the weights of
// pose correctives, and the weights of shape directions shift the joints. For other rigs, nothing
// in this file emits anything.

// drive writes the weights that follow from a joint's rotation.
func (p poser) drive(joint item, rotation matrix) {
	// A layer has a target, or none, for each element of each joint. Meshes that are driven by the
	// same element need a layer each.
	var layers [][]int
	joints := len(p.rig.Joints)
	for t, target := range p.rig.Targets {
		if target.Joint == mesh.None {
			continue
		}
		at := (3*target.Row+target.Column)*joints + target.Joint
		layer := slices.IndexFunc(layers, func(layer []int) bool { return layer[at] == mesh.None })
		if layer < 0 {
			layer, layers = len(layers), append(layers, slices.Repeat([]int{mesh.None}, 9*joints))
		}
		layers[layer][at] = t
	}
	if layers == nil {
		return
	}
	targets := p.g.table("driven", func(t *table) { t.ints(slices.Concat(layers...)...) })
	weights := p.share(weightsName, joint.instance)
	p.For(joint.index, ptx.Int(len(layers)*9*joints), ptx.Int(9*joints), func(first ptx.Value) {
		at := p.Index(targets, first, 4)
		for element, weight := range slices.Concat(rotation...) {
			if element/3 == element%3 {
				weight = p.Sub(weight, ptx.Float(1.0))
			}
			target := p.Load(ptx.S32, at.Plus(4*element*joints), ptx.NC)
			to := p.Index(weights, target, 4)
			p.Guard(p.GreaterEqual(target, ptx.Int(0)), func() { p.Store(to, weight) })
		}
	}, ptx.NoUnroll)
}

// shiftJoints moves each joint's local matrix by its shifts.
func (p poser) shiftJoints() {
	shifts := each(len(p.rig.Joints), func(j int) []mesh.Shift { return p.rig.Joints[j].Shifts })
	if longest(shifts) == 0 {
		return
	}
	p.each(len(shifts), func(it item) {
		at := p.matrix(it, it.index)
		p.storeRows(at, p.shifted(p.loadRows(at, 3), "joint_shifts", shifts, it.instance, it.index))
	})
	p.Barrier()
}

// shifted returns m with the list of shifts that index chooses added to its translation.
func (p poser) shifted(m matrix, name string, lists [][]mesh.Shift, instance, index ptx.Value) matrix {
	most := longest(lists)
	if most == 0 {
		return m
	}
	shifts := p.g.table(name, func(t *table) {
		for k := range most {
			for _, list := range lists {
				var shift mesh.Shift
				if k < len(list) {
					shift = list[k]
				}
				t.floats(shift.By[:]...)
				t.ints(shift.Target)
			}
		}
	})
	weights, first := p.weights(instance), p.Index(shifts, index, rowBytes)
	sum := p.vars(constants(0, 0, 0))
	p.For(ptx.U32.Int(0), ptx.Int(most), ptx.Int(1), func(k ptx.Value) {
		shift := p.LoadVector(ptx.F32, 4, p.Index(first, k, rowBytes*len(lists)), ptx.NC)
		p.setAll(sum, p.addScaled(sum, shift, p.Load(ptx.F32, p.Index(weights, p.Bitcast(ptx.U32, shift[3]), 4))))
	}, ptx.NoUnroll)
	return each(3, func(r int) vector { return append(m[r][:3:3], p.Add(m[r][3], sum[r])) })
}

// weights returns the address of an instance's morph weights: the caller's, or those at rest.
func (e *emitter) weights(instance ptx.Value) ptx.Address {
	return e.shareOr(weightsName, instance, e.g.table("rest_weights", func(t *table) {
		for _, target := range e.g.rig.Targets {
			t.floats(target.Weight)
		}
	}))
}
