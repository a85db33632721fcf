package obj

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/exporter/internal/decimal"
	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/exporter/internal/texture"
	"github.com/meshexport/meshexport/exporter/internal/unique"
	"github.com/meshexport/meshexport/mesh"
)

// library is the MTL file of a scene. The zero library is none.
type library struct {
	file     texture.File
	names    map[int]string // by material, mesh.None included
	textures texture.Set
}

func newLibrary(s *posed.Scene, mainName string) *library {
	l, taken := &library{names: map[int]string{}}, unique.Names{}
	var used []int
	var maps []*mesh.Texture
	for _, part := range s.Parts {
		if index := s.Primitive(part).Material; l.names[index] == "" {
			m := posed.Material(s.Model, index)
			l.names[index] = taken.Take(word(cmp.Or(m.Name, "material")), "")
			used, maps = append(used, index), append(maps, m.BaseColorMap, m.EmissiveMap, m.NormalMap)
		}
	}
	if slices.Equal(used, []int{mesh.None}) {
		return new(library)
	}
	files := exporter.NewSideNames(mainName)
	l.file = texture.File{Name: files.New("", ".mtl"), Data: fmt.Appendf(nil, "# %s\n", exporter.Signature())}
	l.textures = texture.NewSet(s.Model, maps, files)
	for _, index := range used {
		l.add(l.names[index], posed.Material(s.Model, index))
	}
	return l
}

func (l *library) add(name string, m *mesh.Material) {
	text := fmt.Appendf(l.file.Data, "\nnewmtl %s\nillum 2\n", name)
	numbers := func(keyword string, values ...float32) {
		text = append(decimal.Floats(append(text, keyword+" "...), values, ' '), '\n')
	}
	image := func(keyword string, t *mesh.Texture) {
		if file := l.textures.Name(t); file != "" {
			if t.WrapS == mesh.Clamp && t.WrapT == mesh.Clamp {
				keyword += " -clamp on"
			}
			text = fmt.Appendf(text, "%s %s\n", keyword, file)
		}
	}
	gloss := 1 - m.Roughness
	numbers("Kd", m.BaseColor[:3]...)
	numbers("Ks", gloss/2, gloss/2, gloss/2)
	numbers("Ns", 1000*gloss*gloss)
	numbers("Ke", m.Emissive[:]...)
	numbers("Pr", m.Roughness)
	numbers("Pm", m.Metallic)
	image("map_Kd", m.BaseColorMap)
	image("map_Ke", m.EmissiveMap)
	image("norm", m.NormalMap)
	if m.AlphaMode != mesh.Opaque {
		numbers("d", m.BaseColor[3])
		if strings.HasSuffix(l.textures.Name(m.BaseColorMap), ".png") { // a JPEG has no alpha
			image("map_d", m.BaseColorMap)
		}
	}
	l.file.Data = text
}

func (l *library) size() int64 {
	return int64(len(l.file.Data)) + l.textures.Size()
}

func (l *library) write(out exporter.Output) error {
	if l.names == nil {
		return nil
	}
	if err := l.file.Write(out); err != nil {
		return err
	}
	return l.textures.Write(out)
}

// word makes a name into one word of a statement. A space would end it, "#" would start a comment,
// and a backslash would join the next line.
func word(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '#' || r == '\\' || r == ' ' || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, name)
}
