package png

import (
	"context"
	"fmt"
	"image"
	"math"
	"sync"
	"sync/atomic"

	"github.com/meshexport/meshexport/exporter/internal/posed"
	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/mesh"
)

// renderer draws frames in horizontal bands, each on its own. A band first finds the nearest
// shape at each sample, and then shades only those.
type renderer struct {
	*posed.Frame
	surfaces   []surface // by part
	depthScale float64   // from a position's z to a cell's nearness

	// These are set at the first frame.
	firstShape []shapeID // by piece, then the end
	backdrop   rgb
}

// render draws the frame as it is now posed.
func (r *renderer) render(ctx context.Context, picture *image.RGBA) error {
	if r.firstShape == nil {
		r.numberShapes()
		r.backdrop = r.chooseBackdrop()
	}
	batches, err := r.sortIntoBands()
	if err != nil {
		return err
	}
	bands := sync.Pool{New: func() any { return &band{renderer: r} }}
	parallel.For(bandCount, func(index int) {
		b := bands.Get().(*band)
		defer bands.Put(b)
		b.start(index)
		var s shape
		for i := 0; i < len(batches) && ctx.Err() == nil; i++ {
			for _, id := range batches[i][index] {
				r.lookUp(&s, id)
				b.draw(&s)
			}
		}
		b.resolve(picture)
	})
	return ctx.Err()
}

// Work is counted in opaque samples. Every shape may take some for free, so that any number of small
// ones can be drawn.
const (
	translucentWork = 8
	rowWork         = 30
	freeWork        = 1000
	mostLayers      = 500
	mostWork        = mostLayers * sideSamples * sideSamples
)

// batch lists, of some consecutive shapes, those that reach into each band.
type batch [bandCount][]shapeID

// sortIntoBands leaves out the shapes that fall between samples. It refuses a scene that would take
// very long to draw.
func (r *renderer) sortIntoBands() ([]batch, error) {
	const batchSize = 1 << 16
	end := r.firstShape[len(r.Pieces)]
	batches := make([]batch, 1+end/batchSize)
	var work atomic.Int64
	parallel.For(len(batches), func(i int) {
		if first := shapeID(i) * batchSize; work.Load() <= mostWork {
			work.Add(r.sortBatch(&batches[i], max(1, first), min(end, first+batchSize)))
		}
	})
	if work.Load() > mostWork {
		return nil, fmt.Errorf("the scene is too dense to draw: its shapes are the work of over %d layers of the whole picture", mostLayers)
	}
	return batches, nil
}

func (r *renderer) sortBatch(dst *batch, first, end shapeID) (work int64) {
	var s shape
	for id := first; id < end; id++ {
		r.locate(&s, id)
		a, b, c, margin := s.a, s.b, s.c, s.radius()
		left, right := samplesBetween(min(a.x, b.x, c.x)-margin, max(a.x, b.x, c.x)+margin, 0, sideSamples)
		bottom, top := samplesBetween(min(a.y, b.y, c.y)-margin, max(a.y, b.y, c.y)+margin, 0, sideSamples)
		if left > right || bottom > top {
			continue
		}
		for band := bottom / bandSamples; band <= top/bandSamples; band++ {
			dst[band] = append(dst[band], id)
		}
		area := int64(math.Abs(s.area()) / 2)
		if s.AlphaMode != mesh.Opaque {
			area *= translucentWork
		}
		work += max(0, area+int64(rowWork*(top-bottom))-freeWork)
	}
	return work
}
