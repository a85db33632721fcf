package suite

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/meshexport/meshexport/importer"
	"github.com/meshexport/meshexport/internal/rigtest"
	"github.com/meshexport/meshexport/mesh"
)

// Model is a model to pose. Its rig is built at its first use.
type Model struct {
	Name string
	Kind Kind
	Rig  func() *mesh.Rig
}

// Kind says where a model is from.
type Kind int

// The kinds of [Model].
const (
	Given     Kind = iota // on the command line
	Character             // generated, with clips
	Body                  // generated, with the size of SMPL-X and no clips
)

// Models returns the models that the user gave, then the generated ones, less any not wanted.
func (r *Run) Models() (models []Model, err error) {
	for _, path := range r.Paths {
		m, err := importer.Load(path, importer.Options{})
		if err != nil {
			return nil, err
		}
		models = append(models, newModel(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Given, func() *mesh.Model { return m }))
	}
	models = append(models,
		NewCharacter("prop", rigtest.Config{Vertices: 500, Joints: 20}),
		NewCharacter("40 meshes", rigtest.Config{Vertices: 400, Meshes: 40, Joints: 80, Sparse: 2, Rigid: 5}),
		NewCharacter("scan", rigtest.Config{Vertices: 1_000_000, Joints: 60}),
		newModel("body model", Body, func() *mesh.Model { return rigtest.Body(rigtest.BodyVertices) }),
	)
	if models = slices.DeleteFunc(models, func(m Model) bool { return !r.Wants(m.Name) }); len(models) == 0 {
		return nil, errors.New("-only leaves no model")
	}
	return models, nil
}

// NewCharacter returns a random model with normals and two clips.
func NewCharacter(name string, c rigtest.Config) Model {
	c.Normals, c.Clips = true, 2
	return newModel(name, Character, func() *mesh.Model { return rigtest.Random(c) })
}

func newModel(name string, kind Kind, build func() *mesh.Model) Model {
	return Model{name, kind, sync.OnceValue(func() *mesh.Rig { return rigtest.Rig(build()) })}
}
