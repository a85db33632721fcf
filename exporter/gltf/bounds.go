package gltf

import (
	"slices"
	"strconv"

	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"

	"github.com/meshexport/meshexport/internal/gltfdoc"
)

// bounds returns the least and the greatest of each component, of at least one element.
func bounds[T gltfdoc.Number](numbers []T, width int) (least, greatest []float64) {
	least, greatest = make([]float64, width), make([]float64, width)
	for c := range width {
		low, high := numbers[c], numbers[c]
		for i := c; i < len(numbers); i += width {
			if x := numbers[i]; x < low {
				low = x
			} else if x > high {
				high = x
			}
		}
		least[c], greatest[c] = float64(low), float64(high)
	}
	return least, greatest
}

// setBounds writes enough digits for a reader in either precision to get the exact numbers.
func setBounds(json *object, least, greatest []float64) {
	exact := func(dst []byte, x float64) []byte { return strconv.AppendFloat(dst, x, 'g', -1, 64) }
	json.Set("min", arrayText(least, exact))
	json.Set("max", arrayText(greatest, exact))
}

// refreshBounds corrects the min and max of accessors whose memory was edited through the model.
func (e *editor) refreshBounds() {
	_, meshes := e.edited[gltfdoc.Meshes]
	_, skins := e.edited[gltfdoc.Skins]
	_, clips := e.edited[gltfdoc.Animations]
	if !meshes && !skins && !clips {
		return
	}
	for i := range e.doc.Accessors {
		data, a := e.doc.Lent(i), &e.doc.Accessors[i]
		if len(data) == 0 {
			continue
		}
		json := e.get(gltfdoc.Accessors, i)
		if json.Get("min")+json.Get("max") == "" {
			continue
		}
		if a.Sparse != nil && a.Sparse.Values.Count < a.Count {
			data = slices.Concat(data, make([]byte, len(data)/a.Sparse.Values.Count)) // the rest are zeros
		}
		var least, greatest []float64
		switch a.ComponentType {
		case gltf.ComponentUshort:
			least, greatest = bounds(gltfdoc.Cast[uint16](data), a.Width())
		case gltf.ComponentUint:
			least, greatest = bounds(gltfdoc.Cast[uint32](data), a.Width())
		default:
			least, greatest = bounds(gltfdoc.Cast[float32](data), a.Width())
		}
		if !areFinite(least) || !areFinite(greatest) { // which JSON cannot state
			least, greatest = nil, nil
		}
		if !states(json.Get("min"), least) || !states(json.Get("max"), greatest) {
			setBounds(&json, least, greatest)
			e.put(gltfdoc.Accessors, i, json.String())
		}
	}
}

func areFinite(bound []float64) bool {
	return !slices.ContainsFunc(bound, func(x float64) bool { return x-x != 0 })
}

func states(text string, bound []float64) bool {
	return slices.EqualFunc(gjson.Parse(text).Array(), bound, func(stated gjson.Result, x float64) bool {
		return stated.Num == x || float64(float32(stated.Num)) == x
	})
}
