package usd

import (
	"cmp"
	"slices"

	"github.com/x448/float16"

	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/mesh"
)

// writeSkeleton writes the Skeleton prim and, under it, its SkelAnimation.
func (s *stage) writeSkeleton() {
	k := &s.skeleton
	s.open("def Skeleton", primName{id: skeletonPrim}, `prepend apiSchemas = ["SkelBindingAPI"]`)
	s.array("uniform token[] joints", len(k.bones), 16, k.appendPath)
	s.array("uniform token[] jointNames", len(k.bones), 2, func(dst []byte, i int) []byte {
		return append(dst, quote(cmp.Or(k.bones[i].name.source, k.bones[i].name.id))...)
	})
	s.array("uniform matrix4d[] bindTransforms", len(k.bones), 16, func(dst []byte, i int) []byte {
		return appendMatrix(dst, k.bones[i].bind)
	})
	s.array("uniform matrix4d[] restTransforms", len(k.bones), 16, func(dst []byte, i int) []byte {
		return appendMatrix(dst, k.bones[i].rest.Mat4())
	})
	if len(k.animated) > 0 || len(k.targets) > 0 {
		name := primName{id: "Animation"}
		if s.clip.index != mesh.None {
			name = newName(unique.Names{}, s.rig.Clips[s.clip.index].Name, name.id)
		}
		s.set("rel skel:animationSource", s.path(skeletonPrim, name.id))
		s.open("def SkelAnimation", name, "")
		s.writeJointAnimation()
		s.writeWeightAnimation()
		s.close()
	}
	s.close()
}

func (s *stage) writeJointAnimation() {
	k := &s.skeleton
	if len(k.animated) == 0 {
		return
	}
	s.array("uniform token[] joints", len(k.animated), 16, func(dst []byte, i int) []byte { return k.appendPath(dst, k.animated[i]) })
	for property, declaration := range [...]string{
		mesh.Translation: "float3[] translations", mesh.Rotation: "quatf[] rotations", mesh.Scale: "half3[] scales",
	} {
		s.writeLocals(declaration, mesh.Property(property))
	}
}

// writeLocals writes one property of all the animated bones, at rest and through the clip.
func (s *stage) writeLocals(declaration string, property mesh.Property) {
	k := &s.skeleton
	tracks := make([]*mesh.Track, len(k.animated))
	steady := make([][]byte, len(k.animated)) // the text of each value that the clip does not change
	for i, b := range k.animated {
		tracks[i] = s.clip.joints[k.bones[b].joint][property]
		if tracks[i] == nil || isConstant(tracks[i]) {
			steady[i] = s.appendLocal(nil, &k.bones[b], property, 0)
		}
	}
	appendLocals := func(dst []byte, time float32) []byte {
		return append(appendList(append(dst, '['), 0, len(tracks), func(dst []byte, i int) []byte {
			if steady[i] != nil && time != atRest {
				return append(dst, steady[i]...)
			}
			return s.appendLocal(dst, &k.bones[k.animated[i]], property, time)
		}), ']')
	}
	s.set(declaration, string(appendLocals(nil, atRest)))
	s.writeSamples(declaration, tracks, 4*len(tracks), appendLocals)
}

func (s *stage) appendLocal(dst []byte, b *bone, property mesh.Property, time float32) []byte {
	value := s.sample(b.joint, property, time)
	switch property {
	case mesh.Rotation:
		return appendTuple(dst, []float32{value[3], value[0], value[1], value[2]})
	case mesh.Scale:
		for axis, factor := range b.factor { // rounded as a reader will, which turns an exporter's 0.9999999 into 1
			value[axis] = float16.Fromfloat32(value[axis] / factor).Float32()
		}
	}
	return appendTuple(dst, value[:3])
}

func (s *stage) writeWeightAnimation() {
	if len(s.rig.Targets) == 0 {
		return
	}
	appendWeights := func(dst []byte, time float32) []byte {
		return append(decimal.Floats(append(dst, '['), s.weightsAt(time), ','), ']')
	}
	s.tokens("uniform token[] blendShapes", s.skeleton.targets)
	s.set("float[] blendShapeWeights", string(appendWeights(nil, atRest)))
	s.writeSamples("float[] blendShapeWeights", s.clip.weightTracks(s.rig), len(s.rig.Targets), appendWeights)
}

// weightsAt returns the weight of each target. Unlike posing the rig, it costs nothing for each joint.
func (s *stage) weightsAt(time float32) []float32 {
	if time == atRest {
		return s.rest.Weights
	}
	weights := slices.Clone(s.rest.Weights)
	for _, track := range s.clip.weights {
		track.Sample(weights[track.Index:], time)
	}
	driver, rotation := mesh.None, mesh.Affine{}
	for t, target := range s.rig.Targets {
		if target.Joint == mesh.None {
			continue
		}
		if target.Joint != driver {
			q := s.sample(target.Joint, mesh.Rotation, time)
			driver, rotation = target.Joint, mesh.AffineOf(q.Quat().Normalize().Mat4())
		}
		weights[t] = target.Driven(&rotation)
	}
	return weights
}
