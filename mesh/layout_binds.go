package mesh

import (
	"cmp"
	"slices"
)

func (l *layout) addBinds() {
	l.firstBind, l.Binds = map[int]int{}, make([]Bind, 0, l.bindCount())
	trees := subtrees(l.Joints, l.JointOrder)
	for _, s := range l.skins {
		skin := &l.Model.Skins[s]
		l.firstBind[s] = len(l.Binds)
		for j, node := range skin.Joints {
			offset := IdentityAffine()
			if skin.InverseBinds != nil {
				offset = AffineOf(skin.InverseBinds[j])
			}
			l.addBind(node, offset)
		}
		l.linkBinds(l.firstBind[s], trees)
	}
	for i, use := range l.uses {
		if !use.rigid {
			continue
		}
		l.uses[i].firstCopy = len(l.Binds)
		copies := l.Model.Nodes[use.node].Copies
		if len(copies) == 0 {
			l.addBind(use.node, IdentityAffine())
		}
		for _, t := range copies {
			l.addBind(use.node, t.Affine())
		}
	}
}

func (l *layout) bindCount() (count int) {
	for _, s := range l.skins {
		count += len(l.Model.Skins[s].Joints)
	}
	for _, use := range l.uses {
		if use.rigid {
			count += max(1, len(l.Model.Nodes[use.node].Copies))
		}
	}
	return count
}

func (l *layout) addBind(node int, offset Affine) {
	l.Binds = append(l.Binds, Bind{Joint: l.jointOf[node], Offset: offset, Parent: None, Pivot: offset.pivot()})
}

// linkBinds sets the parent of each bind from first on, which are one skin's.
func (l *layout) linkBinds(first int, trees []subtree) {
	tree := func(bind int) subtree { return trees[l.Binds[bind].Joint] }
	for b := first; b < len(l.Binds); b++ {
		l.BindOrder = append(l.BindOrder, b)
	}
	order := l.BindOrder[first:]
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(tree(a).start, tree(b).start) })

	parent := None
	for _, b := range order {
		for parent != None && (tree(parent).end <= tree(b).start || tree(parent) == tree(b)) {
			parent = l.Binds[parent].Parent
		}
		l.Binds[b].Parent, parent = parent, b
	}
}

// addShifts makes a target move the joints of a skin, and their binds so that vertices stay put.
func (l *layout) addShifts(firstBind, target int, shifts []Vec3) {
	add := func(to *[]Shift, by Vec3) {
		if by != (Vec3{}) {
			*to = append(*to, Shift{target, by})
		}
	}
	for j, shift := range shifts {
		bind := &l.Binds[firstBind+j]
		add(&bind.Shifts, bind.Offset.direction(shift).Mul(-1))

		joint := &l.Joints[bind.Joint]
		toParent := joint.Local(joint.Rest).Mul(bind.Offset)
		if bind.Parent != None {
			shift = shift.Sub(shifts[bind.Parent-firstBind])
			if parent := &l.Binds[bind.Parent]; parent.Joint == joint.Parent {
				toParent = parent.Offset
			}
		}
		add(&joint.Shifts, toParent.direction(shift))
	}
}
