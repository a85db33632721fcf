package mesh

// Pose is one instance's joint transforms and morph weights. Make one with [Rig.NewPose].
type Pose struct {
	Locals    []Transform // by joint, each in its parent's space
	Weights   []float32   // by target; those of driven targets are ignored
	Placement Affine      // the parent of the root joints

	next *Pose // where Sample keeps the second clip of a fade
}

// NewPose returns the rest pose.
func (r *Rig) NewPose() *Pose {
	p := &Pose{
		Locals:    make([]Transform, len(r.Joints)),
		Weights:   make([]float32, len(r.Targets)),
		Placement: IdentityAffine(),
	}
	r.rest(p)
	return p
}

// Set copies another pose of the same rig into p.
func (p *Pose) Set(from *Pose) {
	copy(p.Locals, from.Locals)
	copy(p.Weights, from.Weights)
	p.Placement = from.Placement
}

func (r *Rig) rest(p *Pose) {
	for j := range r.Joints {
		p.Locals[j] = r.Joints[j].Rest
	}
	for t := range r.Targets {
		p.Weights[t] = r.Targets[t].Weight
	}
}

// Palette is what deforming reads for one instance. Make one with [Rig.NewPalette].
type Palette struct {
	Matrices []Affine  // by bind
	Weights  []float32 // by target, driven ones included
	World    []Affine  // by joint; its translation is the joint's position
}

// NewPalette returns a palette of the rig's size, for [Rig.Pose] or the caller to fill.
func (r *Rig) NewPalette() *Palette {
	return &Palette{
		Matrices: make([]Affine, len(r.Binds)),
		Weights:  make([]float32, len(r.Targets)),
		World:    make([]Affine, len(r.Joints)),
	}
}

// Pose is the second stage of posing. It fills dst from p, and does not allocate.
func (r *Rig) Pose(dst *Palette, p *Pose) {
	var rotation Affine
	driver := None
	for t := range r.Targets {
		target := &r.Targets[t]
		if target.Joint == None {
			dst.Weights[t] = p.Weights[t]
			continue
		}
		if target.Joint != driver {
			driver, rotation = target.Joint, rotationMatrix(p.Locals[target.Joint].Rotation)
		}
		dst.Weights[t] = target.Driven(&rotation)
	}
	for _, j := range r.JointOrder {
		joint := &r.Joints[j]
		var local Affine
		joint.setLocal(&local, &p.Locals[j])
		local.shift(joint.Shifts, dst.Weights)
		parent := &p.Placement
		if joint.Parent != None {
			parent = &dst.World[joint.Parent]
		}
		setProduct(&dst.World[j], parent, &local)
	}
	for b := range r.Binds {
		bind := &r.Binds[b]
		offset := bind.Offset
		offset.shift(bind.Shifts, dst.Weights)
		setProduct(&dst.Matrices[b], &dst.World[bind.Joint], &offset)
	}
}

// Local returns the joint's local matrix when its transform is t, before any shifts.
func (j *Joint) Local(t Transform) (local Affine) {
	j.setLocal(&local, &t)
	return local
}

func (j *Joint) setLocal(local *Affine, t *Transform) {
	setTransform(local, t)
	if j.Shear != nil {
		*local = local.Mul(AffineOf(j.Shear.Mat4()))
	}
}

func rotationMatrix(q Quat) Affine {
	return Transform{Rotation: q, Scale: Vec3{1, 1, 1}}.Affine()
}

// Driven returns the weight of a target whose Joint has the given local rotation.
func (t *RigTarget) Driven(rotation *Affine) float32 {
	if t.Row == t.Column {
		return rotation[t.Row][t.Column] - 1
	}
	return rotation[t.Row][t.Column]
}

func (a *Affine) shift(shifts []Shift, weights []float32) {
	var x, y, z float32
	for i := range shifts {
		by, weight := &shifts[i].By, weights[shifts[i].Target]
		x, y, z = x+weight*by[0], y+weight*by[1], z+weight*by[2]
	}
	a[0][3] += x
	a[1][3] += y
	a[2][3] += z
}
