// Cpu compares meshexport with other programs on this machine's CPU, after checking that their
// results agree. From the repository's root:
//
//	go run ./bench/cpu [-parts conversion,posing,matrix,growth] [-only TEXT] [-json FILE] [MODEL.glb...]
//
// It adds the models given to those that it generates, and prints Markdown tables. It needs GNU time
// and gcc, and uses whichever peers are on the PATH:
//
//	apt-get install time gcc gltfpack assimp-utils
//	npm install --global @gltf-transform/cli
package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/meshexport/meshexport/bench/internal/suite"
)

// parts lists the parts. Each takes the path of the meshexport command.
var parts = []struct {
	name string
	run  func(r *suite.Run, command string) error
}{
	{"conversion", compareConversion},
	{"posing", comparePosing},
	{"matrix", timeMatrix},
	{"growth", measureGrowth},
}

func main() {
	var names []string
	for _, part := range parts {
		names = append(names, part.name)
	}
	suite.Main(names, measure)
}

func measure(r *suite.Run) error {
	r.Device = fmt.Sprintf("a %d-core %s CPU", runtime.GOMAXPROCS(0), runtime.GOARCH)
	command := filepath.Join(r.Folder, "meshexport.exe")
	if out, err := exec.Command("go", "build", "-o", command, "github.com/meshexport/meshexport/cmd/meshexport").CombinedOutput(); err != nil {
		return fmt.Errorf("building the command: %w\n%s", err, out)
	}
	for _, part := range parts {
		if !r.Has(part.name) {
			continue
		}
		if err := part.run(r, command); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return nil
}
