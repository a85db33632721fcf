package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/meshexport/meshexport/internal/testfiles"
)

func TestBadUsage(t *testing.T) {
	testfiles.Enter(t, map[string]string{"a.obj": triangle, "b.obj": triangle})
	for args, want := range map[string]string{
		"":                                   "no input",
		"--colour a.obj":                     "--colour",
		"--format fbx a.obj":                 "glb, gltf",
		"-o a.fbx a.obj":                     ".glb, .gltf",
		"--format stl,stl a.obj":             "the same .stl file",
		"-o c.stl a.obj b.obj":               "one file",
		"-o - --format stl,ply a.obj":        "one file",
		"-o - --report - a.obj":              "both go to one place",
		"--arch sm_91 a.obj":                 "sm_90",
		"--skinning fast a.obj":              "dqs",
		"--precision f64 a.obj":              "f16",
		"--scale 0 a.obj":                    "positive",
		"--time soon a.obj":                  "seconds",
		"--time NaN a.obj":                   "finite",
		"--time 1 --fps 30 a.obj":            "both",
		"--shard 2/2 a.obj":                  "0 to N-1",
		"--memory 4 a.obj":                   "512M",
		"--workers -1 a.obj":                 "workers",
		"--vertices 9-3 a.obj":               "range",
		"--vertices 0-9999999999 a.obj":      "indices",
		"--betas -1 a.obj":                   "0 or more",
		"--motion m.npz a.obj b.obj":         "one body model",
		"--report a.obj b.obj":               "not a report",
		"--config none.toml a.obj":           "none.toml",
		"--files-from none.txt":              "none.txt",
		"--output= a.obj":                    "--output is empty",
		"-o p.npy --joints p.npy a.obj":      "of its own",
		"-o out/ --joints j.npy a.obj b.obj": "one file",
		"--motion= a.obj":                    "--motion is empty",
		"--root none a.obj":                  "not a folder",
		"-o r.stl --report ./r.stl a.obj":    "one place",
		"run a.ptx -o out/":                  "is a folder",
		"run a.ptx -o a.obj":                 ".npy array",
		"run":                                "usage",
		"run a.ptx":                          "nothing to write",
		"run a.ptx -o p --normals ./p":       "both go to",
		"run a.ptx --device tpu -o p":        "emulator",
		"inspect a.obj b.obj":                "usage",
		"bench --instances 0 a.obj":          "at least 1",
	} {
		t.Run(args, func(t *testing.T) {
			finish(t, process(t, strings.Fields(args)...)).failure(t, exitUsage, want)
			testfiles.Expect(t, ".", "a.obj", "b.obj")
		})
	}
}

func TestBadFileGetsOneLineAndNoOutput(t *testing.T) {
	testfiles.Enter(t, map[string]string{"a.obj": triangle, "page.glb": "<!DOCTYPE html>", "text.ptx": "// a comment\n"})
	for args, want := range map[string][]string{
		"page.glb":                     {"page.glb", "HTML"},
		"-o out/ none.glb":             {"none.glb", "exist"},
		"-n none.glb":                  {"none.glb"},
		"-o a.npy --clip walk a.obj":   {"a.obj", `"walk"`},
		"-o a.glb --meshes head a.obj": {"a.obj", `"head"`},
		"--format stl,vrm a.obj":       {"a.obj", "VRM"},
		"inspect page.glb":             {"page.glb", "HTML"},
		"inspect text.ptx":             {"text.ptx", "manifest"},
		"run text.ptx -o p.npy":        {"text.ptx", "manifest"},
		"run a.obj -o p.npy":           {"a.obj", "export it"},
		"verify a.obj none.ptx":        {"none.ptx"},
		"-f stl -o a.obj/out/ a.obj":   {"a.obj"},
		"-f stl --time 0,1 -o - a.obj": {"a.obj", "stream"},
	} {
		t.Run(args, func(t *testing.T) {
			got := finish(t, process(t, strings.Fields(args)...))
			got.failure(t, exitFailed, want...)
			if entries, _ := os.ReadDir("."); len(entries) != 3 || got.stdout != "" {
				t.Errorf("the folder holds %v, and stdout %q", entries, got.stdout)
			}
		})
	}
}

func TestUsualSlipsGetAHint(t *testing.T) {
	testfiles.Enter(t, map[string]string{"a.obj": triangle})
	for args, hint := range map[string]string{"a.obj a.stl": "put -o before it", "convert a.obj": "nor is it a command"} {
		contains(t, finish(t, process(t, strings.Fields(args)...)).stderr, hint)
	}
}

func TestChoiceOfFormat(t *testing.T) {
	for _, tc := range []struct{ name, config, args, file, start string }{
		{"the default", "", "", "a.ptx", "//"},
		{"the config beats the default", `format = "ply"`, "", "a.ply", "ply"},
		{"the extension beats the config", `format = "ply"`, "-o b.GLB", "b.GLB", "glTF"},
		{"no extension", `format = "ply"`, "-o b", "b", "ply"},
		{"a folder has no extension", `format = "ply"`, "-o v1.glb/", "v1.glb/a.ply", "ply"},
		{"the flag beats all", `format = "ply"`, "--format glb -o b.stl", "b.stl", "glTF"},
		{"other formats' options are ignored", "", "-f glb --ascii --arch SM_50 --clip none --up Z", "a.glb", "glTF"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			testfiles.Enter(t, map[string]string{"in/a.obj": triangle, "config.toml": tc.config})
			if got := succeed(t, append(strings.Fields(tc.args), "in/a.obj")...); got.stdout != "" {
				t.Errorf("stdout has %q", got.stdout)
			}
			testfiles.Expect(t, ".", "in/a.obj", "config.toml", tc.file)
			if got := testfiles.Read(t, tc.file); !strings.HasPrefix(got, tc.start) {
				t.Errorf("%s starts with %.10q", tc.file, got)
			}
		})
	}
}

func TestStdoutIsTheFile(t *testing.T) {
	testfiles.Enter(t, map[string]string{"a.obj": triangle})
	piped := succeed(t, "-f", "glb", "-o", "-", "a.obj")
	succeed(t, "-f", "glb", "a.obj")
	if piped.stdout != testfiles.Read(t, "a.glb") || piped.stderr != "" {
		t.Errorf("got %#v", piped)
	}
}

func TestSequenceSaysWhatItWrote(t *testing.T) {
	testfiles.Enter(t, map[string]string{"a.obj": triangle})
	contains(t, call(t, "-o b.stl --time 0,1 a.obj").stderr, "b_0000.stl, b_0001.stl")
}

func TestDroppedRigGetsOneLine(t *testing.T) {
	testfiles.Enter(t, nil)
	writeRig(t, "a.glb", 1)
	for args, want := range map[string]string{
		"-o b.glb":            "",
		"-o b.stl":            "meshexport: a.glb: warning: stl drops the rig and the 2 clips\n",
		"-o b.stl --quiet":    "",
		"-o b.usda":           "meshexport: a.glb: warning: usda drops all but one of the 2 clips\n",
		"-o b.usda --clips 1": "",
	} {
		if got := succeed(t, append(strings.Fields(args), "a.glb")...); got.stderr != want {
			t.Errorf("%s: got %q, want %q", args, got.stderr, want)
		}
	}
}

func readReport(t *testing.T, text string) (statuses []string) {
	t.Helper()
	for line := range strings.Lines(text) {
		var r reportLine
		if err := json.Unmarshal([]byte(line), &r); err != nil || (r.Error != "") != (r.Status == "failed") {
			t.Fatalf("%s: %v", line, err)
		}
		statuses = append(statuses, r.Input+" "+string(r.Status))
	}
	slices.Sort(statuses)
	return statuses
}

func TestBatchFromAListWithAReport(t *testing.T) {
	testfiles.Enter(t, map[string]string{"in/a.obj": triangle, "in/sub/b.obj": triangle, "in/bad.glb": ""})
	batch := func(status string, more ...string) outcome {
		cmd := process(t, append(more, "-f", "stl", "-o", "out/", "--files-from", "-", "--report", "report.jsonl")...)
		cmd.Stdin = strings.NewReader("in/a.obj\nin/sub/b.obj\nin/bad.glb\n")
		got := finish(t, cmd)
		if report := readReport(t, testfiles.Read(t, "report.jsonl")); len(report) != 3 || report[0] != "in/a.obj "+status {
			t.Errorf("the report has %q", report)
		}
		return got
	}
	contains(t, batch("planned", "--dry-run").stdout, "out/sub/b.stl")
	testfiles.Expect(t, "out")

	got := batch("exported")
	contains(t, got.stderr, "in/bad.glb: ", "out/sub/b.stl", "3 files, 2 exported, 1 failed")
	testfiles.Expect(t, "out", "a.stl", "sub/b.stl")
	if got.status != exitFailed || got.stdout != "" || strings.Contains(got.stderr, "\r") {
		t.Errorf("got %#v", got)
	}
	contains(t, batch("up-to-date").stderr, "2 up to date")
}

// writeMany writes count inputs below in/, and returns the names of their STL files.
func writeMany(t *testing.T, count int) (outputs []string) {
	for i := range count {
		name := fmt.Sprintf("%d/%d", i%7, i)
		testfiles.Write(t, "in/"+name+".obj", testfiles.Triangle(i+1))
		outputs = append(outputs, name+".stl")
	}
	return outputs
}

func TestConcurrentShardsShareAFolder(t *testing.T) {
	const files, shards = 120, 4
	testfiles.Enter(t, nil)
	want := writeMany(t, files)
	reports := make([][]byte, shards)
	var running sync.WaitGroup
	for i := range shards {
		cmd := process(t, "-f", "stl", "-o", "out/", "--report", "-", "--shard", fmt.Sprintf("%d/%d", i, shards), "in")
		running.Go(func() {
			var err error
			if reports[i], err = cmd.Output(); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	testfiles.Expect(t, "out", want...)
	if done := readReport(t, string(slices.Concat(reports...))); len(done) != files || len(slices.Compact(done)) != files {
		t.Errorf("the shards did %q", done)
	}
	contains(t, succeed(t, "-f", "stl", "-o", "out/", "in").stderr, "120 up to date")
}

func TestNamesStayText(t *testing.T) {
	const name = `\u001b[2J\u009b\u202e\r\n\t`
	testfiles.Enter(t, map[string]string{"a.gltf": `{"asset":{"version":"2.0"},"nodes":[{}],"animations":[{"name":"` + name + `","channels":[],"samplers":[]}]}`})
	for _, args := range []string{"inspect a.gltf", "inspect --json a.gltf", "--clips none a.gltf", "--report - \x1b[2J\u009b.glb"} {
		got := finish(t, process(t, strings.Split(args, " ")...))
		if text := got.stdout + got.stderr; strings.ContainsAny(text, "\x1b\u009b\u202e\r\t") || !strings.Contains(text, "[2J") {
			t.Errorf("%q printed %q", args, text)
		}
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	testfiles.Enter(t, nil)
	for args, want := range map[string]string{
		"--help":                   "Examples:",
		"run --help":               "--normals",
		"--version":                "meshexport version ",
		"formats":                  "cannot hold",
		"completion bash":          "__meshexport",
		"__complete --format u":    "usdz",
		"__complete run --device ": "emulator",
	} {
		contains(t, succeed(t, strings.Split(args, " ")...).stdout, want)
	}
}
