package usd

import (
	"math"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

// USD joins samples by straight lines and arcs, so other interpolations need more samples than keys.
const (
	jumpSeconds    = 1e-3      // how long a jump takes
	curveTolerance = 1e-4      // how far a sampled curve may stray, as a share of its largest value
	finestStep     = 1.0 / 960 // in seconds; it and its doubles fall on the frames of 30 and 60 Hz
	mostDivisions  = 256       // between two keys, before rounding to those steps
)

// sampleTimes returns the times at which to sample some tracks together, and whether any jumps.
// If none of them ever changes, one time is enough.
func sampleTimes(tracks []*mesh.Track) (times []float32, jumps bool) {
	type keys struct {
		first *float32
		count int
		step  bool
	}
	seen, moves := map[keys]bool{}, false
	for _, t := range tracks {
		if t == nil {
			continue
		}
		moves = moves || !isConstant(t)
		if t.Interpolation == mesh.CubicSpline {
			times = appendCurveTimes(times, t)
		}
		id := keys{&t.Times[0], len(t.Times), t.Interpolation == mesh.Step}
		if seen[id] {
			continue
		}
		seen[id] = true
		times = append(times, t.Times...)
		for k := 1; k < len(t.Times); k++ {
			if time := t.Times[k]; id.step || time == t.Times[k-1] {
				times, jumps = append(times, justBefore(t.Times, k)), true
			}
		}
	}
	slices.Sort(times)
	if !moves {
		return times[:min(1, len(times))], false
	}
	return slices.Compact(times), jumps
}

// justBefore returns a time at which a jump at a key has yet to start.
func justBefore(times []float32, key int) float32 {
	time, lead := times[key], float32(jumpSeconds)
	if first, _ := slices.BinarySearch(times, time); first > 0 {
		lead = min(lead, (time-times[first-1])/2)
	}
	return min(time-lead, math.Nextafter32(time, -math.MaxFloat32))
}

func isConstant(t *mesh.Track) bool {
	if t.Interpolation != mesh.CubicSpline {
		return slices.Equal(t.Values[t.Width:], t.Values[:len(t.Values)-t.Width])
	}
	for i, x := range t.Values {
		want := float32(0)
		if i/t.Width%3 == 1 {
			want = t.Values[t.Width+i%t.Width]
		}
		if x != want {
			return false
		}
	}
	return true
}

// appendCurveTimes samples each interval of a spline so that lines follow it closely. The times are
// multiples of finestStep, so tracks with keys of their own still share them.
func appendCurveTimes(times []float32, t *mesh.Track) []float32 {
	value := func(slot, i int) float64 { return float64(t.Values[slot*t.Width+i]) }
	size := 0.0
	for k := range t.Times {
		for i := range t.Width {
			size = max(size, math.Abs(value(3*k+1, i)))
		}
	}
	for k := range len(t.Times) - 1 {
		seconds := float64(t.Times[k+1] - t.Times[k])
		bend := 0.0 // the largest second derivative, over an interval of length 1
		for i := range t.Width {
			rise, leave, arrive := value(3*k+4, i)-value(3*k+1, i), seconds*value(3*k+2, i), seconds*value(3*k+3, i)
			bend = max(bend, math.Abs(6*rise-4*leave-2*arrive), math.Abs(6*rise-2*leave-4*arrive))
			if t.Property == mesh.Rotation { // a straight line between quaternions is not a steady turn
				bend = max(bend, rise*rise)
			}
		}
		// A chord over 1/n of the interval strays by at most bend/(8n²).
		divisions := math.Sqrt(bend / (8 * curveTolerance * size))
		if !(divisions > 1) {
			continue
		}
		_, doublings := math.Frexp(max(1, seconds/min(divisions, mostDivisions)/finestStep))
		step := math.Ldexp(finestStep, doublings-1)
		first := math.Floor(float64(t.Times[k])/step) + 1
		for i := 0.0; i < seconds/step && (first+i)*step < float64(t.Times[k+1]); i++ {
			times = append(times, float32((first+i)*step))
		}
	}
	return times
}
