package usd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/meshexport/meshexport/mesh"
)

// clip is the tracks of the chosen clip, by what they drive.
type clip struct {
	index   int     // or mesh.None
	rate    float64 // time codes a second
	joints  [][3]*mesh.Track
	weights []*mesh.Track
}

func newClip(rig *mesh.Rig, index int, rate float64) clip {
	c := clip{index: index, rate: rate, joints: make([][3]*mesh.Track, len(rig.Joints))}
	if index == mesh.None {
		return c
	}
	for _, track := range rig.Clips[index].Tracks {
		if track.Property == mesh.Weights {
			c.weights = append(c.weights, &track)
		} else {
			c.joints[track.Index][track.Property] = &track
		}
	}
	return c
}

// weightTracks returns the tracks that any weight follows, among which some may be nil.
func (c *clip) weightTracks(rig *mesh.Rig) []*mesh.Track {
	tracks := slices.Clone(c.weights)
	for _, target := range rig.Targets {
		if target.Joint != mesh.None {
			tracks = append(tracks, c.joints[target.Joint][mesh.Rotation])
		}
	}
	return tracks
}

// mostValues bounds a skeleton's samples times its joints, or its targets: it allows 1,000 an hour at 60 Hz.
const mostValues = 1 << 28

// checkSize refuses a clip that would make a huge file. A skeleton's sample holds every animated
// joint, or every target, so the file grows as their square if each has its own key times.
func (c *clip) checkSize(rig *mesh.Rig) error {
	check := func(tracks []*mesh.Track, count int, what string) error {
		if times, _ := sampleTimes(tracks); len(times)*count > mostValues {
			return fmt.Errorf("clip %q needs %d samples of %d %s, but USD output holds at most %d in all; give its channels the same key times, or shorten it",
				rig.Clips[c.index].Name, len(times), count, what, mostValues)
		}
		return nil
	}
	var tracks []*mesh.Track
	joints := map[int]bool{}
	for _, b := range rig.BindOrder {
		if j := rig.Binds[b].Joint; !joints[j] && c.joints[j] != [3]*mesh.Track{} {
			joints[j], tracks = true, append(tracks, c.joints[j][:]...)
		}
	}
	return cmp.Or(check(tracks, len(joints), "joints"), check(c.weightTracks(rig), len(rig.Targets), "morph targets"))
}

// timeCode converts seconds. A time that is the float32 nearest to a frame's becomes that frame.
func (c *clip) timeCode(seconds float32) float64 {
	code := float64(seconds) * c.rate
	if frame := math.Round(code); float32(frame/c.rate) == seconds {
		return frame
	}
	return code
}

// writeSamples writes an attribute's time samples, if any of the tracks that it follows is not nil.
func (s *stage) writeSamples(declaration string, tracks []*mesh.Track, width int, appendValue func(dst []byte, time float32) []byte) {
	times, jumps := sampleTimes(tracks)
	if len(times) == 0 {
		return
	}
	s.Print(s.indent(), declaration, ".timeSamples = {")
	s.Rows(len(times), width+1, func(dst []byte, from, to int) []byte {
		for _, time := range times[from:to] {
			code := s.clip.timeCode(time)
			if jumps { // a jump is then over both at its key and at the key's frame
				code = min(code, float64(time)*s.clip.rate)
			}
			dst = strconv.AppendFloat(append(dst, "\n\t"...), code, 'f', -1, 64)
			dst = append(appendValue(append(dst, ": "...), time), ',')
		}
		return dst
	})
	s.Print("\n")
	s.line("}")
}

// sample returns a joint's translation, rotation (x, y, z, w) or scale at a time, which may be atRest.
func (s *stage) sample(joint int, property mesh.Property, time float32) (value mesh.Vec4) {
	j := &s.rig.Joints[joint]
	switch track := s.clip.joints[joint][property]; {
	case track != nil && time != atRest:
		track.Sample(value[:], time)
	case property == mesh.Translation:
		value = j.Rest.Translation.Vec4(0)
	case property == mesh.Rotation:
		value = j.Rest.Rotation.V.Vec4(j.Rest.Rotation.W)
	default:
		value = j.Rest.Scale.Vec4(0)
	}
	if property == mesh.Translation && len(j.Shifts) > 0 {
		value = value.Add(s.shift(j.Shifts).Vec4(0))
	}
	return value
}

// atRest is the time of the rest pose, which is each attribute's default value.
const atRest = -math.MaxFloat32
