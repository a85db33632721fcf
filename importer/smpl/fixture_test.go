package smpl

import (
	"archive/zip"
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/meshexport/meshexport/internal/npy"
	"github.com/meshexport/meshexport/internal/source"
	"github.com/meshexport/meshexport/mesh"
)

// arrays is the content of a .npz file.
type arrays map[string]tensor[float32]

func randomArray(size float32, shape ...int) tensor[float32] {
	count := 1
	for _, n := range shape {
		count *= n
	}
	r, values := rand.New(rand.NewPCG(uint64(count), uint64(size*1000))), make([]float32, count)
	for i := range values {
		values[i] = size * (2*r.Float32() - 1)
	}
	return tensor[float32]{shape, values}
}

func randomBody(vertices, joints, shapes int) arrays {
	tree, weights, regressor := randomArray(0, 2, joints), randomArray(0, vertices, joints), randomArray(0, joints, vertices)
	for j := range joints {
		tree.values[j], tree.values[joints+j] = float32((j+1)/2-1), float32(j)
		regressor.values[j*vertices+j%vertices], regressor.values[j*vertices+(j+3)%vertices] = 0.25, 0.75
	}
	for v := range vertices {
		for s, weight := range []float32{0.125, 0.5, 0.375} {
			weights.values[v*joints+(7*v+s)%joints] += weight
		}
	}
	return arrays{
		"v_template": randomArray(1, vertices, 3), "f": {[]int{2, 3}, []float32{0, 1, 2, 2, 1, 3}},
		"shapedirs": randomArray(0.05, vertices, 3, shapes), "posedirs": randomArray(0.01, vertices, 3, 9*(joints-1)),
		"kintree_table": tree, "weights": weights, "J_regressor": regressor,
	}
}

const frames = 4

func randomMotion(joints int) arrays {
	return arrays{
		"poses": randomArray(2, frames, 3*joints), "trans": randomArray(3, frames, 3), "betas": randomArray(2, 10),
		"mocap_framerate": {values: []float32{120}},
	}
}

// with returns a copy with one array replaced or, given none, removed.
func (a arrays) with(key string, array ...tensor[float32]) arrays {
	changed := maps.Clone(a)
	if delete(changed, key); len(array) > 0 {
		changed[key] = array[0]
	}
	return changed
}

func (a arrays) file(t testing.TB, name string) *source.File {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, key := range slices.Sorted(maps.Keys(a)) {
		member, err := w.CreateHeader(&zip.FileHeader{Name: key + ".npy"})
		must(t, err)
		_, err = member.Write(append(npy.Header("<f4", a[key].shape...), npy.Bytes(a[key].values)...))
		must(t, err)
	}
	must(t, w.Close())
	return source.FromBytes(name, file.Bytes(), "", nil)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t tensor[T]) vector(row int) mgl64.Vec3 {
	return mgl64.Vec3{float64(t.values[3*row]), float64(t.values[3*row+1]), float64(t.values[3*row+2])}
}

// times returns the product of a [vertices, 3, count] array with coefficients, at one vertex.
func (t tensor[T]) times(vertex int, coefficients []float64) (sum mgl64.Vec3) {
	for axis := range sum {
		for i, c := range coefficients {
			sum[axis] += c * float64(t.values[(3*vertex+axis)*t.shape[2]+i])
		}
	}
	return sum
}

// formula appends one frame as the SMPL paper defines it. shape has a number for each direction.
func formula(out *mesh.Output, body, motion arrays, frame int, shape []float64) {
	joints, vertices := body["weights"].shape[1], body["weights"].shape[0]
	shaped := make([]mgl64.Vec3, vertices)
	for v := range shaped {
		shaped[v] = body["v_template"].vector(v).Add(body["shapedirs"].times(v, shape))
	}
	add := func(to *[]mesh.Vec3, p mgl64.Vec3) {
		p = p.Add(motion["trans"].vector(frame))
		*to = append(*to, mesh.Vec3{float32(p[0]), float32(p[1]), float32(p[2])})
	}
	var feature []float64
	rest, posed, turns := make([]mgl64.Vec3, joints), make([]mgl64.Vec3, joints), make([]mgl64.Mat3, joints)
	for j := range joints {
		for v := range shaped {
			rest[j] = rest[j].Add(shaped[v].Mul(float64(body["J_regressor"].values[j*vertices+v])))
		}
		axis := motion["poses"].vector(frame*joints + j)
		posed[j], turns[j] = rest[j], mgl64.Ident3()
		if axis.Len() > 0 {
			turns[j] = mgl64.HomogRotate3D(axis.Len(), axis.Normalize()).Mat3()
		}
		if parent := int(body["kintree_table"].values[j]); j > 0 {
			feature = append(feature, new(turns[j].Sub(mgl64.Ident3()).Transpose())[:]...)
			posed[j], turns[j] = posed[parent].Add(turns[parent].Mul3x1(rest[j].Sub(rest[parent]))), turns[parent].Mul3(turns[j])
		}
		add(&out.Joints, posed[j])
	}
	for v := range shaped {
		p, sum := shaped[v].Add(body["posedirs"].times(v, feature)), mgl64.Vec3{}
		for j := range joints {
			sum = sum.Add(turns[j].Mul3x1(p.Sub(rest[j])).Add(posed[j]).Mul(float64(body["weights"].values[v*joints+j])))
		}
		add(&out.Positions, sum)
	}
}
