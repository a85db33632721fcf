package gltf

import (
	"slices"
	"strings"

	"github.com/meshexport/meshexport/internal/gltfdoc"
	"github.com/meshexport/meshexport/mesh"
)

// animation is an animation's JSON, decoded but for its accessors and pointers.
type animation struct {
	name     string
	samplers []sampler
	channels []channel
}

type sampler struct {
	input, output int // accessors
	interpolation string
}

type channel struct {
	sampler  int
	node     int // or mesh.None
	property int // in gltfdoc.Properties, or mesh.None
	pointer  string
}

func decodeAnimation(d *decoder, index int) (a animation) {
	expected := strings.Count(d.Lists[gltfdoc.Animations][index], `"input"`)
	a.channels, a.samplers = make([]channel, 0, expected), make([]sampler, 0, expected)
	d.Object(func(key string) {
		switch key {
		case "name":
			a.name = label(d.Text())
		case "channels":
			a.channels = a.channels[:0]
			d.Array(func() { a.channels = append(a.channels, decodeChannel(d)) })
		case "samplers":
			a.samplers = a.samplers[:0]
			d.Array(func() { a.samplers = append(a.samplers, decodeSampler(d)) })
		}
	})
	return a
}

func decodeSampler(d *decoder) sampler {
	s := sampler{input: mesh.None, output: mesh.None}
	d.Object(func(key string) {
		switch key {
		case "input":
			s.input = d.Index(gltfdoc.Accessors)
		case "output":
			s.output = d.Index(gltfdoc.Accessors)
		case "interpolation":
			s.interpolation = d.Str()
		}
	})
	if s.input == mesh.None || s.output == mesh.None {
		d.Fail("it lacks an input or an output")
	}
	return s
}

func decodeChannel(d *decoder) channel {
	c := channel{sampler: mesh.None, node: mesh.None, property: mesh.None}
	d.Object(func(key string) {
		switch key {
		case "sampler":
			c.sampler = d.Int()
		case "target":
			c.decodeTarget(d)
		}
	})
	if c.sampler == mesh.None {
		d.Fail("it names no sampler")
	}
	return c
}

func (c *channel) decodeTarget(d *decoder) {
	d.Object(func(key string) {
		switch key {
		case "node":
			if !d.Absent() {
				c.node = d.Index(gltfdoc.Nodes)
			}
		case "path":
			c.property = slices.Index(gltfdoc.Properties, d.Str())
		case "extensions":
			d.Extension(func(string) { c.pointer = d.Value().Get("pointer").Str }, gltfdoc.Pointer)
		}
	})
}
