package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/meshexport/meshexport/bench/internal/suite"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

// The most vertices in a batch. The library's output is all in memory, and the command streams its own.
const mostInMemory, mostStreamed = 1 << 27, 1 << 30

// way is an interface and a feature, by which a model is animated.
type way struct {
	name string
	most int // vertices
	time func(n int) (time.Duration, error)
}

// timeMatrix times all three stages at each batch size, through the library and the command.
func timeMatrix(r *suite.Run, command string) error {
	models, err := r.Models()
	if err != nil {
		return err
	}
	columns := []string{"Instances"}
	for _, n := range suite.BatchSizes {
		columns = append(columns, strconv.Itoa(n))
	}
	r.Table("Animating, in ms", columns...)
	for _, m := range models {
		rig := m.Rig()
		ways := []way{
			inLibrary("positions", rig, mesh.LinearBlend, false),
			inLibrary("with normals", rig, mesh.LinearBlend, true),
			inLibrary("dual quaternions", rig, mesh.DualQuaternion, false),
		}
		if len(rig.Clips) > 0 {
			path := filepath.Join(r.Folder, "animated.glb")
			if err := export(path, rig.Model); err != nil {
				return err
			}
			ways = append(ways, byCommand(command, path, rig))
		}
		for _, w := range ways {
			if err := w.timeEachSize(r, m); err != nil {
				r.Fail(m.Name+", "+w.name, err)
			}
		}
	}
	return nil
}

func (w way) timeEachSize(r *suite.Run, m suite.Model) error {
	cells := []string{m.Name + ", " + w.name}
	for _, n := range suite.BatchSizes {
		if n > w.most/max(1, m.Rig().VertexCount) {
			cells = append(cells, "–")
			continue
		}
		took, err := w.time(n)
		if err != nil {
			return err
		}
		r.Record(suite.Row{Part: "matrix", Model: m.Name, Method: w.name, Ours: true, Instances: n, Seconds: took.Seconds()})
		cells = append(cells, milliseconds(took))
	}
	r.Line(cells...)
	return nil
}

func inLibrary(name string, rig *mesh.Rig, skinning mesh.Skinning, normals bool) way {
	poser := mesh.NewPoser(rig, skinning)
	return way{name, mostInMemory, func(n int) (time.Duration, error) {
		out := mesh.Output{Positions: make([]mesh.Vec3, n*rig.VertexCount)}
		if normals {
			out.Normals = make([]mesh.Vec3, len(out.Positions))
		}
		playbacks := rigtest.Playbacks(rig, n, 1)
		animate := func() error { return poser.Animate(out, playbacks...) }
		if len(rig.Clips) == 0 {
			poses := rigtest.Poses(rig, min(n, 64), 1)
			animate = func() error {
				return poser.Pose(out, n, func(i int, pose *mesh.Pose) { pose.Set(poses[i%len(poses)]) })
			}
		}
		if err := animate(); err != nil { // which also maps the output's pages
			return 0, err
		}
		return timeOften(animate)
	}}
}

// byCommand times the whole process, with its array going to the null device.
func byCommand(command, model string, rig *mesh.Rig) way {
	return way{"the command, to npy", mostStreamed, func(n int) (time.Duration, error) {
		config := bytes.NewBufferString("clip = 0\ntime = [")
		for i := range n {
			fmt.Fprintf(config, "%g,", rig.Clips[0].Duration*(float32(i)+0.5)/float32(n))
		}
		config.WriteString("]\n")
		path := filepath.Join(filepath.Dir(model), "times.toml")
		if err := os.WriteFile(path, config.Bytes(), 0o666); err != nil {
			return 0, err
		}
		return timeOften(func() error { return exec.Command(command, "--config", path, "-f", "npy", "-o", "-", model).Run() })
	}}
}
