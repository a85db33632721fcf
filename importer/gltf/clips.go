package gltf

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// clipReader turns animations into clips.
type clipReader struct {
	*reader

	// followers lists, for each mesh, the nodes that take their morph weights from it.
	followers [][]int
}

func (r *reader) readClips() {
	cr := clipReader{r, make([][]int, len(r.model.Meshes))}
	for i, node := range r.model.Nodes {
		if node.Mesh != mesh.None && len(node.Weights) == 0 {
			cr.followers[node.Mesh] = append(cr.followers[node.Mesh], i)
		}
	}
	for i, a := range gltfdoc.DecodeInParallel(&r.Decoder, gltfdoc.Animations, decodeAnimation) {
		if r.Failed() {
			return
		}
		clip, sources := cr.clip(i, a)
		r.model.Clips, r.ChannelSources = append(r.model.Clips, clip), append(r.ChannelSources, sources)
	}
}

// clip also returns which of the animation's channels each of the clip's came from.
func (r clipReader) clip(index int, a animation) (clip mesh.Clip, sources []int) {
	// Even a clip with no channels gets an array of its own, by which the exporter knows it.
	clip = mesh.Clip{Name: a.name, Channels: make([]mesh.Channel, 0, max(len(a.channels), 1))}
	sources = make([]int, 0, len(a.channels))
	for i, c := range a.channels {
		if clip.Channels = r.appendChannels(clip.Channels, c, a.samplers); r.Failed() {
			r.Locate(fmt.Sprintf("animations[%d].channels[%d]", index, i))
			break
		}
		for len(sources) < len(clip.Channels) {
			sources = append(sources, i)
		}
	}
	return clip, sources
}

// appendChannels appends a channel for each node that one of the file's channels moves.
func (r clipReader) appendChannels(channels []mesh.Channel, c channel, samplers []sampler) []mesh.Channel {
	if c.sampler >= len(samplers) {
		r.Fail("found %d, expected the index of one of the animation's %d samplers", c.sampler, len(samplers))
		r.Locate(".sampler")
		return channels
	}
	nodes, property := r.follow(c.pointer)
	if property == mesh.None && c.node != mesh.None && c.property != mesh.None {
		nodes, property = []int{c.node}, c.property
	}
	for _, node := range nodes {
		if r.Check(r.file.Reserve(1, gltfdoc.ObjectSize)); r.Failed() {
			break
		}
		if moved := r.channel(node, mesh.Property(property), samplers[c.sampler]); len(moved.Values) > 0 {
			channels = append(channels, moved)
		}
	}
	return channels
}

// follow resolves a pointer such as /nodes/3/rotation or /meshes/0/weights. The property is
// mesh.None if it drives no pose.
func (r clipReader) follow(pointer string) (nodes []int, property int) {
	if pointer == "" {
		return nil, mesh.None
	}
	parts := strings.SplitN(pointer, "/", 5)
	if len(parts) < 4 || parts[0] != "" || parts[1] != "nodes" && parts[1] != "meshes" || !slices.Contains(gltfdoc.Properties, parts[3]) {
		return nil, mesh.None
	}
	list := gltfdoc.Nodes
	if parts[1] == "meshes" {
		list = gltfdoc.Meshes
	}
	i, err := strconv.Atoi(parts[2])
	switch {
	case err != nil || i < 0 || i >= len(r.Lists[list]):
		r.warn("the animation pointer %.80q leads nowhere, and is ignored", pointer)
	case len(parts) > 4:
		r.warn("the animation pointer %.80q drives a single number, and is ignored in poses", pointer)
	case list == gltfdoc.Nodes:
		return []int{i}, slices.Index(gltfdoc.Properties, parts[3])
	case parts[3] == "weights":
		return r.followers[i], int(mesh.Weights)
	}
	return nil, mesh.None
}

// channel returns one with no values if there is nothing to drive.
func (r clipReader) channel(node int, property mesh.Property, s sampler) mesh.Channel {
	c := mesh.Channel{Node: node, Property: property, Interpolation: r.interpolation(s.interpolation)}
	width := 3
	switch property {
	case mesh.Rotation:
		width = 4
	case mesh.Weights:
		if width = 0; r.model.Nodes[node].Mesh != mesh.None {
			width = len(r.model.Meshes[r.model.Nodes[node].Mesh].Morphs)
		}
	}
	if width == 0 || r.Accessors[s.input].Count == 0 {
		return c
	}
	c.Times, c.Values = numbers[float32](r.reader, s.input, 1), numbers[float32](r.reader, s.output, 0)
	if r.Failed() {
		return c
	}
	values := len(c.Times)
	if c.Interpolation == mesh.CubicSpline {
		values *= 3
	}
	if property == mesh.Weights && len(c.Values)%values == 0 {
		// Writers disagree with their own meshes on how many weights there are.
		c.Values = r.reshape(c.Values, len(c.Values)/values, width, 0)
	} else if len(c.Values) != values*width {
		r.Fail("its %d %s keys need %d numbers, but its output (accessor %d) has %d",
			len(c.Times), gltfdoc.Interpolations[c.Interpolation], values*width, s.output, len(c.Values))
	}
	return c
}

func (r clipReader) interpolation(name string) mesh.Interpolation {
	known := slices.Index(gltfdoc.Interpolations, name)
	if known < 0 && name != "" {
		r.warn("the interpolation %.40q is not one of glTF's; it is taken as LINEAR", name)
	}
	return mesh.Interpolation(max(known, 0))
}
