package gltf

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// writeClips lists the model's clips, in the model's order. Animations are the one list that is
// renumbered, since nothing in glTF refers to them.
func (e *editor) writeClips() {
	var texts []string
	for i, origin := range e.clipOrigins() {
		if text := e.animation(i, origin); text != "" {
			texts = append(texts, text)
		} else {
			e.warn("clip %d (%.60q) is left out, since it moves nothing", i, e.model.Clips[i].Name)
		}
	}
	if !slices.Equal(texts, e.list(gltfdoc.Animations)) || len(e.animated) > 0 {
		e.edited[gltfdoc.Animations] = texts
	}
}

// clipOrigins finds the animation that each clip came from, or mesh.None: by the address of its
// channels, or else by its name.
func (e *editor) clipOrigins() []int {
	origins := slices.Repeat([]int{mesh.None}, len(e.now.Clips))
	taken := make([]bool, len(e.was.Clips))
	for _, key := range []func(*gltfdoc.ClipOutline) any{
		func(c *gltfdoc.ClipOutline) any { return c.Identity },
		func(c *gltfdoc.ClipOutline) any { return c.Name },
	} {
		free := map[any][]int{}
		for i := range e.was.Clips {
			if k := key(&e.was.Clips[i]); !taken[i] {
				free[k] = append(free[k], i)
			}
		}
		for i := range e.now.Clips {
			if k := key(&e.now.Clips[i]); origins[i] == mesh.None && len(free[k]) > 0 {
				origins[i], free[k] = free[k][0], free[k][1:]
				taken[origins[i]] = true
			}
		}
	}
	return origins
}

// animation returns a clip's JSON, or "" if it has no channels. It keeps each of the origin's
// channels that is unchanged or that the model does not hold, and appends the rest.
func (e *editor) animation(index, origin int) string {
	clip, now := &e.model.Clips[index], e.now.Clips[index]
	var json object
	var was gltfdoc.ClipOutline
	var sources []int
	if origin != mesh.None {
		was, sources = e.was.Clips[origin], e.doc.ChannelSources[origin]
		text := e.doc.Lists[gltfdoc.Animations][origin]
		if slices.Equal(was.Channels, now.Channels) && !slices.ContainsFunc(now.Channels, e.drivesNothing) {
			if was.Name == now.Name {
				return text
			}
			was.Channels, now.Channels = nil, nil
		}
		json = gltfdoc.ParseObject(text)
	}
	setIf(&json, was.Name != now.Name, "name", nameText(now.Name))
	missing := e.effectiveChannels(now.Channels)
	channels := keepChannels(gltfdoc.ParseArray(json.Get("channels")), was.Channels, sources, missing)
	samplers := gltfdoc.ParseArray(json.Get("samplers"))
	for i, outline := range now.Channels {
		if !missing[outline] {
			continue
		}
		delete(missing, outline)
		c := &clip.Channels[i]
		e.animated[c.Node] = e.animated[c.Node] || c.Property != mesh.Weights
		channels = append(channels, fmt.Sprintf(`{"sampler":%d,"target":{"node":%d,"path":"%s"}}`, len(samplers), c.Node, gltfdoc.Properties[c.Property]))
		samplers = append(samplers, e.sampler(*c))
	}
	if len(channels) == 0 {
		return ""
	}
	json.Set("samplers", gltfdoc.Array(usedSamplers(channels, samplers)))
	json.Set("channels", gltfdoc.Array(channels))
	return json.String()
}

// usedSamplers returns the samplers that the channels use, and renumbers them in the channels.
func usedSamplers(channels, samplers []string) (used []string) {
	renumbered := map[int]string{}
	for i, text := range channels {
		channel := gltfdoc.ParseObject(text)
		old := int(gjson.Parse(channel.Get("sampler")).Num)
		if renumbered[old] == "" {
			renumbered[old], used = strconv.Itoa(len(used)), append(used, samplers[old])
		}
		channel.Set("sampler", renumbered[old])
		channels[i] = channel.String()
	}
	return used
}

func (e *editor) drivesNothing(c gltfdoc.ChannelOutline) bool {
	m := e.model.Nodes[c.Node].Mesh
	return c.Property == mesh.Weights && (m == mesh.None || len(e.model.Meshes[m].Morphs) == 0)
}

// effectiveChannels returns the set of channels that drive something and that no later one overrides.
func (e *editor) effectiveChannels(channels []gltfdoc.ChannelOutline) map[gltfdoc.ChannelOutline]bool {
	effective, driven := map[gltfdoc.ChannelOutline]bool{}, map[[2]int]bool{}
	for _, c := range slices.Backward(channels) {
		if target := [2]int{c.Node, int(c.Property)}; !driven[target] && !e.drivesNothing(c) {
			effective[c], driven[target] = true, true
		}
	}
	return effective
}

// keepChannels returns those of an animation's channels that became nothing but wanted ones, and
// takes these out of wanted. Imported channel i came from texts[sources[i]].
func keepChannels(texts []string, imported []gltfdoc.ChannelOutline, sources []int, wanted map[gltfdoc.ChannelOutline]bool) (kept []string) {
	end := 0
	for source, text := range texts {
		start := end
		for end < len(imported) && sources[end] == source {
			end++
		}
		if slices.ContainsFunc(imported[start:end], func(c gltfdoc.ChannelOutline) bool { return !wanted[c] }) {
			continue
		}
		for _, c := range imported[start:end] {
			delete(wanted, c)
		}
		kept = append(kept, text)
	}
	return kept
}

func (e *editor) sampler(c mesh.Channel) string {
	if third := len(c.Values) / 3; c.Interpolation == mesh.CubicSpline && len(c.Times) == 1 { // glTF wants two keys
		c.Interpolation, c.Values = mesh.Step, c.Values[third:2*third]
	}
	k := vectorKind
	switch c.Property {
	case mesh.Weights:
		k = scalarKind
	case mesh.Rotation:
		k, c.Values = rotationKind, unitKeys(c)
	}
	return fmt.Sprintf(`{"input":%s,"interpolation":"%s","output":%s}`,
		accessor(e, timeKind, increasing(c.Times), ""), gltfdoc.Interpolations[c.Interpolation], accessor(e, k, c.Values, ""))
}

// unitKeys normalises a channel's rotations, but not its tangents.
func unitKeys(c mesh.Channel) []float32 {
	slot := -1
	return mesh.Floats(mended(gltfdoc.Cast[mesh.Vec4](c.Values), func(q mesh.Vec4) mesh.Vec4 {
		if slot++; c.Interpolation == mesh.CubicSpline && slot%3 != 1 {
			return q
		}
		return unitRotation(q)
	}))
}
