package kernels

import (
	"slices"

	"github.com/meshexport/meshexport/internal/vecloop"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
	"github.com/meshexport/meshexport/ptx"
)

// For dual quaternion skinning, a matrix is split into five rows: three of an affine stretch, then
// the real and the dual part of a rigid motion. Package mesh defines the split.
const (
	realRow  = 3
	dualRow  = 4
	dualRows = 5
)

// splitKernel adds the kernel that splits each matrix. A stretch's translation is a sum along the
// skeleton, which is kept in the dual row until that is known.
func (g *generator) splitKernel() manifest.Launch {
	binds := g.rig.Binds
	l := manifest.Launch{Kernel: "split_matrices", Params: []string{matricesName, dualsName}, When: g.declared(vertexOutputs...)}
	return g.teamKernel(l, teamSize(len(binds)), func(t team) {
		s := splitter{t}
		t.each(len(binds), s.factor)
		t.Barrier()
		t.each(len(binds), s.startGap)
		t.Barrier()
		t.descend("bind_links", each(len(binds), func(b int) int { return binds[b].Parent }), func(it item, bind, ancestor ptx.Value) {
			gap := s.row(it, bind, dualRow)
			t.storeRows(gap, matrix{t.add(t.loadRows(gap, 1)[0], t.loadRows(s.row(it, ancestor, dualRow), 1)[0])})
		})
		t.each(len(binds), s.finish)
	})
}

type splitter struct{ team }

func (s splitter) row(it item, bind ptx.Value, row int) ptx.Address {
	return s.Index(s.share(dualsName, it.instance), bind, dualRows*rowBytes).Plus(row * rowBytes)
}

// factor writes the rotation, and the stretch that is left. The stretch's last column holds the
// matrix's translation for now.
func (s splitter) factor(it item) {
	m := s.loadRows(s.Index(s.share(matricesName, it.instance), it.index, affineBytes), 3, ptx.NC)
	linear := each(3, func(r int) vector { return m[r][:3] })
	real := s.polar(linear)
	real = s.scale(real, s.Copysign(ptx.F32.Float(1), s.dot(real, constants(new(vecloop.Oblique())[:]...))))
	rotation := s.rotation(real)
	stretch := each(3, func(r int) vector {
		return append(s.rowTimes(vector{rotation[0][r], rotation[1][r], rotation[2][r]}, linear), m[r][3])
	})
	s.storeRows(s.row(it, it.index, 0), append(stretch, real))
}

// polar returns the rotation nearest to m, or to -m if it mirrors, by scaled Newton steps.
func (s splitter) polar(m matrix) vector {
	x := slices.Concat(m...)
	x = s.scale(x, s.Rcp(s.largest(x), ptx.Approx))
	det := s.dot(x, s.cofactors(rowsOf(x))[0])
	x = s.vars(s.scale(x, s.Copysign(ptx.F32.Float(1), det)))
	halfRotationNorm := func(x vector) vector { return s.scale(x, s.Rsqrt(s.Mul(s.dot(x, x), ptx.Float(1/0.75)))) }
	s.For(ptx.U32.Int(0), ptx.Int(vecloop.PolarSteps), ptx.Int(1), func(ptx.Value) {
		s.setAll(x, s.add(halfRotationNorm(x), halfRotationNorm(slices.Concat(s.cofactors(rowsOf(x))...))))
	}, ptx.NoUnroll)
	return s.choose(s.Greater(s.Abs(det), ptx.Float(vecloop.PolarSingular)), s.quaternion(rowsOf(x)), constants(0, 0, 0, 1))
}

// startGap writes how far a bind's pivot lies from where its parent's stretch puts it.
func (s splitter) startGap(it item) {
	pivots := s.g.table("pivots", func(t *table) {
		for b, bind := range s.g.rig.Binds {
			t.floats(bind.Pivot[:]...)
			if bind.Parent == mesh.None {
				t.ints(b)
			} else {
				t.ints(bind.Parent)
			}
		}
	})
	pivot := s.loadRows(s.Index(pivots, it.index, rowBytes), 1, ptx.NC)[0]
	own, parent := s.loadRows(s.row(it, it.index, 0), 3), s.loadRows(s.row(it, s.Bitcast(ptx.U32, pivot[3]), 0), 3)
	gap := s.sub(s.direction(parent, pivot), s.direction(own, pivot))
	s.storeRows(s.row(it, it.index, dualRow), matrix{append(gap, ptx.F32.Float(0))})
}

// finish makes the gap the stretch's translation, and gives the rest of the matrix's to the dual.
func (s splitter) finish(it item) {
	at := s.row(it, it.index, 0)
	rows := s.loadRows(at, dualRows)
	real, gap := rows[realRow], rows[dualRow][:3]
	turned := s.addScaled(gap, s.turn(real, nil, gap), ptx.Float(2.0))
	half := s.scale(s.sub(vector{rows[0][3], rows[1][3], rows[2][3]}, turned), ptx.Float(0.5))
	for r := range gap {
		rows[r][3] = gap[r]
	}
	rows[dualRow] = append(s.addScaled(s.cross(half, real), half, real[3]), s.Neg(s.dot(real, half)))
	s.storeRows(at, rows)
}
