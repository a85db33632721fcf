package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/internal/testenv"
	"github.com/meshexport/meshexport/internal/testfiles"
	"github.com/meshexport/meshexport/mesh"
)

func readVectors(t *testing.T, path string) []mesh.Vec3 {
	t.Helper()
	values, _ := readArray(t, path)
	vectors := make([]mesh.Vec3, len(values)/3)
	copy(mesh.Floats(vectors), values)
	return vectors
}

func partsOf(t *testing.T, path string) (parts []mesh.Part) {
	t.Helper()
	for _, part := range inspected(t, path).Parts {
		parts = append(parts, mesh.Part(part))
	}
	return parts
}

func TestCorpusPosesAsExpected(t *testing.T) {
	for _, model := range testenv.Models(t, "humans", "gltf", "compressed", "cases/accept") {
		t.Run(filepath.Base(filepath.Dir(model))+"/"+filepath.Base(model), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			module, cpu := filepath.Join(folder, "m.ptx"), filepath.Join(folder, "cpu.npy")
			positions, normals := filepath.Join(folder, "p.npy"), filepath.Join(folder, "n.npy")
			succeed(t, "-o", module, model)
			modelParts, moduleParts := partsOf(t, model), partsOf(t, module)
			for _, want := range rigtest.ReadExpected(t, model) {
				var moment []string
				if want.Clip != nil {
					moment = []string{"--clip", fmt.Sprint(*want.Clip), "--time", fmt.Sprint(want.Time)}
				}
				succeed(t, append(moment, "-o", cpu, model)...)
				if err := want.Check(modelParts, readVectors(t, cpu), nil); err != nil {
					t.Errorf("the CPU at %q: %v", moment, err)
				}
				succeed(t, append([]string{"run", module, "-o", positions, "--normals", normals}, moment...)...)
				if err := want.Check(moduleParts, readVectors(t, positions), readVectors(t, normals)); err != nil {
					t.Errorf("the module at %q: %v", moment, err)
				}
			}
		})
	}
}

func TestCorpusRefusals(t *testing.T) {
	models, err := filepath.Glob(filepath.Join(testenv.Corpus(t, "cases", "refuse"), "*.gl*"))
	if err != nil || len(models) == 0 {
		t.Fatalf("found %q, %v", models, err)
	}
	testfiles.Enter(t, nil)
	for _, model := range models {
		t.Run(filepath.Base(model), func(t *testing.T) {
			for _, output := range []string{"m.ptx", "m.gltf", "out/"} {
				got := finish(t, process(t, "-o", output, model))
				got.failure(t, exitFailed, model+": ")
				if left, _ := os.ReadDir("."); len(left) > 0 || strings.Contains(got.stderr, "internal error") {
					t.Errorf("said %q, and left %v", got.stderr, left)
				}
			}
		})
	}
}

func TestBodyModelsFollowMotions(t *testing.T) {
	const tolerance = 4e-5
	fixtures := testenv.Corpus(t, "..", "smpl")
	for _, name := range []string{"smplh", "smplx"} {
		t.Run(name, func(t *testing.T) {
			testfiles.Enter(t, nil)
			file := func(suffix string) string { return filepath.Join(fixtures, name+"-"+suffix) }
			body, motion := file("model.npz"), file("motion.npz")

			succeed(t, "-o", "body.ptx", body)
			succeed(t, "run", "body.ptx", "--motion", motion, "-o", "v.npy", "--joints", "j.npy")
			expectClose(t, "v.npy", file("vertices.npy"), tolerance)
			expectClose(t, "j.npy", file("joints.npy"), tolerance)
			succeed(t, "--motion", motion, "-o", "cpu.npy", "--joints", "cpu-joints.npy", body)
			expectClose(t, "cpu-joints.npy", file("joints.npy"), tolerance)
			expectClose(t, "cpu.npy", file("vertices.npy"), tolerance)
			succeed(t, "--motion", motion, "--up", "z", "-o", "z.npy", body)
			expectClose(t, "z.npy", file("vertices.npy"), tolerance)

			// A character stands with Y up, and its first key is the motion's first frame.
			succeed(t, "--motion", motion, "-o", "body.glb", body)
			succeed(t, "--clip", "0", "--time", "0", "--up", "z", "-o", "played.npy", "body.glb")
			played := readVectors(t, "played.npy")
			if err := rigtest.Close(played, readVectors(t, file("vertices.npy"))[:len(played)], tolerance); err != nil {
				t.Error(err)
			}

			succeed(t, "--betas", "2", "--expressions", "0", "-o", "few.ptx", body)
			succeed(t, "verify", body, "few.ptx")
			succeed(t, "--motion", motion, "-o", "moving.ptx", body)
			succeed(t, "verify", "--motion", motion, body, "moving.ptx")
			finish(t, process(t, "run", "few.ptx", "--motion", motion, "-o", "v.npy")).failure(t, exitFailed, "few.ptx", motion, "--betas")
		})
	}
}

func TestFolderOfMotions(t *testing.T) {
	read := func(name string) string { return testfiles.Read(t, testenv.Corpus(t, "..", "smpl", name)) }
	testfiles.Enter(t, map[string]string{
		"body.npz": read("smplx-model.npz"), "amass/1/walk.npz": read("smplx-motion.npz"), "amass/2/walk.npz": read("smplx-motion.npz"),
		"amass/1/shape.npz": read("smplh-model.npz"), "amass/other.npz": read("smplh-motion.npz"),
	})
	for _, status := range []string{"exported", "up-to-date"} {
		got := finish(t, process(t, "-f", "glb,usda", "--motion", "amass", "-o", "out/", "--report", "-", "body.npz"))
		want := []string{"amass/1/shape.npz skipped", "amass/1/walk.npz " + status, "amass/2/walk.npz " + status, "amass/other.npz failed"}
		if report := readReport(t, strings.ReplaceAll(got.stdout, `\\`, "/")); !slices.Equal(report, want) {
			t.Errorf("got %q, want %q", report, want)
		}
		testfiles.Expect(t, "out", "1/walk.glb", "1/walk.usda", "2/walk.glb", "2/walk.usda")
	}
	testfiles.Write(t, "run.npz", read("smplx-motion.npz"))
	if got := call(t, "-f npy --motion run.npz --motion amass/2 -o arrays/ body.npz"); strings.Contains(got.stderr, "warning") {
		t.Errorf("said %q", got.stderr)
	}
	testfiles.Expect(t, "arrays", "run.npy", "walk.npy")
}
