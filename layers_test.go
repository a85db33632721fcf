package meshexport_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/internal/testenv"
)

// layers is the table in docs/architecture.md. A package is in the first row that it lies under.
var layers = []string{
	"cmd/", "cli/", "./", "exporter/cheader/", "exporter/", "importer/", "kernels/", "device/", "manifest/", "ptx/", "mesh/",
}

func TestImportsRunDownTheLayers(t *testing.T) {
	const module = "github.com/meshexport/meshexport"
	listing, err := exec.Command(testenv.Tool(t, "go"), "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(path string) int {
		return slices.IndexFunc(layers, func(prefix string) bool {
			return strings.HasPrefix(path+"/", module+"/"+prefix) || path == module && prefix == "./"
		})
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if above := layer(imported); above >= 0 && above < layer(paths[0]) {
				t.Errorf("%s depends on %s, which is above it", paths[0], imported)
			}
		}
	}
}
