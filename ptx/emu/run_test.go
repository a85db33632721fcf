package emu

import (
	"sync"
	"testing"

	"github.com/meshexport/meshexport/ptx"
)

// countUnderLock has n threads each add one to a plain word of shared memory.
func countUnderLock(f fixture, n int) {
	lock, count := f.shared, f.shared.Plus(4)
	f.StoreVector(lock, []ptx.Value{u32(0), u32(0)})
	f.Barrier()
	f.below(n, func() {
		f.While(func() ptx.Value { return f.NotEqual(f.Atomic(ptx.Exch, lock, u32(1), ptx.Acquire, ptx.CTA), u32(0)) }, func() {})
		f.Store(count, f.Add(f.Load(ptx.U32, count), u32(1)))
		f.Store(lock, u32(0), ptx.Release, ptx.CTA)
	})
	f.Barrier()
	f.below(1, func() { f.result(f.Load(ptx.U32, count)) })
}

func TestRightKernelsRun(t *testing.T) {
	const threads = 72 // the last warp is not full
	same := func(i int) int { return i }
	for _, tc := range []struct {
		name  string
		words int
		want  func(i int) int
		body  func(f fixture)
	}{
		{"loops of different lengths", threads, func(i int) int { return i * (i - 1) / 2 }, func(f fixture) {
			sum := f.Var(u32(0))
			f.For(u32(0), f.tid, u32(1), func(i ptx.Value) { f.Set(sum, f.Add(sum, i)) })
			f.result(sum)
		}},
		{"lanes come together after a branch and a loop", 64, func(int) int { return -1 }, func(f fixture) {
			f.split(7, func() { f.For(u32(0), f.tid, u32(1), func(ptx.Value) {}) }, func() { f.Move(f.tid) })
			f.result(f.ActiveMask())
		}},
		{"nested guards", threads, func(i int) int { return int(bit(5 < i && i < 40)) }, func(f fixture) {
			inside := f.Var(u32(0))
			f.Guard(f.Less(f.tid, u32(40)), func() {
				f.Guard(f.Greater(f.tid, u32(5)), func() { f.Set(inside, u32(1)) })
			})
			f.result(inside)
		}},
		{"exchange across a barrier, after an early exit", 64, func(i int) int { return i ^ 33 }, func(f fixture) {
			f.If(f.Greater(f.tid, u32(66)), f.Return)
			f.Store(f.mine(f.shared), f.tid)
			f.Barrier()
			f.below(64, func() { f.result(f.neighbour(33)) })
		}},
		{"exchange within a warp", threads, func(i int) int { return i ^ 5 }, func(f fixture) {
			f.Store(f.mine(f.shared), f.tid)
			f.WarpBarrier()
			f.result(f.neighbour(5))
			f.WarpBarrier()
			f.Store(f.mine(f.shared), u32(0))
		}},
		{"exchange within half warps", threads, func(i int) int { return i ^ 3 }, func(f fixture) {
			f.Store(f.mine(f.shared), f.tid)
			f.syncLanes(f.Shl(u32(0xffff), f.And(f.tid, u32(16))))
			f.result(f.neighbour(3))
		}},
		{"global words read around unwritten ones", threads, same, func(f fixture) {
			spare := f.Index(f.out, f.tid, 8).Plus(4 * threads)
			f.Store(spare, f.tid)
			f.result(f.Load(ptx.U32, spare))
		}},
		{"one load from two allocations", threads, same, func(f fixture) {
			f.result(f.tid)
			array := f.Select(f.Less(f.tid, u32(9)), f.Pointer(f.in), f.Pointer(f.out))
			f.result(f.Load(ptx.U32, f.mine(ptx.At(ptx.Global, array))))
		}},
		{"one value stored by all", threads, func(int) int { return 9 }, func(f fixture) {
			f.Store(f.shared, u32(9))
			f.result(f.Load(ptx.U32, f.shared))
		}},
		{"halves of one word stored by two threads", threads / 2, func(i int) int { return 2*i | (2*i+1)<<16 }, func(f fixture) {
			f.Store(f.Index(f.shared, f.tid, 2), f.Convert(ptx.U16, f.tid))
			f.Barrier()
			f.below(threads/2, func() { f.result(f.neighbour(0)) })
		}},
		{"producer and consumer at a named barrier", 32, func(i int) int { return i + 32 }, func(f fixture) {
			f.split(32, func() {
				f.NamedBarrier(u32(1), u32(64))
				f.result(f.neighbour(32))
			}, func() {
				f.Store(f.mine(f.shared), f.tid)
				f.below(64, func() { f.Arrive(u32(1), u32(64)) })
			})
		}},
		{"a warp spins on another's flag", 32, func(int) int { return 71 }, func(f fixture) {
			flag, data := f.shared, f.shared.Plus(4)
			f.Store(flag, u32(0))
			f.Barrier()
			f.If(f.Equal(f.tid, u32(71)), func() {
				f.Store(data, f.tid)
				f.Store(flag, u32(1), ptx.Release, ptx.CTA)
			})
			f.below(32, func() {
				f.While(func() ptx.Value { return f.Equal(f.Load(ptx.U32, flag, ptx.Acquire, ptx.CTA), u32(0)) }, func() {})
				f.result(f.Load(ptx.U32, data))
			})
		}},
		{"warps take turns at a lock", 1, func(int) int { return threads }, func(f fixture) { countUnderLock(f, threads) }},
		{"lanes take turns at a lock", 1, func(int) int { return 9 }, func(f fixture) { countUnderLock(f, 9) }},
		{"cp.async in two groups, with a copy made twice", threads, func(i int) int { return i/2 + i }, func(f fixture) {
			half, second := f.Shr(f.tid, u32(1)), f.mine(f.shared).Plus(512)
			f.CopyAsync(f.word(f.shared, half), f.word(f.in, half), 4)
			f.CommitAsync()
			f.CopyAsync(second, f.mine(f.in), 4)
			f.CommitAsync()
			f.WaitAsync(1)
			first := f.Load(ptx.U32, f.word(f.shared, half))
			f.WaitAsync(0)
			f.result(f.Add(first, f.Load(ptx.U32, second)))
		}},
		{"bulk copy fenced by its writers", 64, same, func(f fixture) {
			bulkSource(f, fenced(f), func() {
				f.FenceProxyAsync()
				f.WaitBulk(0, ptx.Read)
				f.Barrier()
				f.Store(f.mine(f.shared), u32(0))
			})
		}},
		{"bulk copy fenced by its issuer", 64, same, func(f fixture) {
			bulkSource(f, func() { f.Barrier(); f.below(1, f.FenceProxyAsync) }, func() { f.WaitBulk(0) })
		}},
		{"generic addresses into three spaces at once", threads, same, func(f fixture) {
			generic := func(a ptx.Address) ptx.Value { return f.Pointer(f.Cvta(ptx.Generic, a)) }
			private := f.Select(f.Less(f.tid, u32(9)), generic(f.Local("spill", 4, 4)), generic(f.mine(f.shared)))
			at := ptx.At(ptx.Generic, f.Select(f.Less(f.tid, u32(20)), private, generic(f.mine(f.out))))
			f.Store(at, f.tid)
			f.result(f.Load(ptx.U32, at))
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newBench(t, tc.body)
			if _, err := b.launch(3, threads); err != nil {
				t.Fatal(err)
			}
			b.expect(t, tc.words, tc.want)
		})
	}
}

// Package conformance checks the results. This also reaches the few forms that a GPU test cannot.
func TestEveryFormDecodes(t *testing.T) {
	d := decoder{Kernel: &Kernel{}, function: &function{Func: &ptx.Func{Labels: []ptx.Label{{}}}}, constants: map[uint64]*lanes{}}
	for form := range ptx.Forms() {
		in := ptx.Instr{Form: form, Dst: make([]ptx.Value, len(form.Dst)), Src: make([]ptx.Value, len(form.Src)), Callee: &ptx.Func{}}
		d.steps = d.steps[:0]
		if err := d.instruction(&in); err != nil || d.step.flow == next && d.step.run == nil {
			t.Errorf("%v does nothing, with error %v", form, err)
		}
	}
}

func TestConcurrentLaunchesShareAtomics(t *testing.T) {
	b := newBench(t, func(f fixture) { f.Reduce(ptx.Add, f.out, u32(1)) })
	if err := b.machine.Write(b.out, make([]byte, 4)); err != nil {
		t.Fatal(err)
	}
	var launches sync.WaitGroup
	for range 4 {
		launches.Go(func() {
			if _, err := b.launch(100, 50); err != nil {
				t.Error(err)
			}
		})
	}
	launches.Wait()
	b.expect(t, 1, func(int) int { return 4 * 100 * 50 })
}

func TestTrafficIsCounted(t *testing.T) {
	load := func(count, stride int) func(f fixture) {
		return func(f fixture) { f.LoadVector(ptx.U32, count, f.Index(f.in, f.tid, stride)) }
	}
	store := func(count, stride int) func(f fixture) {
		return func(f fixture) {
			f.StoreVector(f.Index(f.shared, f.tid, stride), []ptx.Value{u32(0), u32(0), u32(0), u32(0)}[:count])
		}
	}
	for _, tc := range []struct {
		name                string
		body                func(f fixture)
		sectors, wavefronts uint64
	}{
		{"coalesced words", load(1, 4), 4, 0},
		{"words across a sector's edge", func(f fixture) { f.Load(ptx.U32, f.mine(f.in).Plus(4)) }, 5, 0},
		{"words out of order", func(f fixture) { f.Load(ptx.U32, f.word(f.in, f.And(f.Mul(f.tid, u32(9)), u32(31)))) }, 4, 0},
		{"one global word for all", func(f fixture) { f.Load(ptx.U32, f.in) }, 1, 0},
		{"scattered words", load(1, 64), 32, 0},
		{"coalesced vectors", load(4, 16), 16, 0},
		{"a word in each bank", store(1, 4), 0, 1},
		{"an odd stride", store(1, 12), 0, 1},
		{"one shared word for all", func(f fixture) { f.Store(f.shared, u32(0)) }, 0, 1},
		{"two words in each bank", store(1, 8), 0, 2},
		{"all in one bank", store(1, 128), 0, 32},
		{"64 bits, by half warps", store(2, 8), 0, 2},
		{"128 bits, by quarter warps", store(4, 16), 0, 4},
		{"128 bits at a stride of three", store(4, 48), 0, 4},
		{"128 bits at a stride of two", store(4, 32), 0, 8},
		{"cp.async", func(f fixture) { f.CopyAsync(f.Index(f.shared, f.tid, 16), f.Index(f.in, f.tid, 16), 16) }, 16, 4},
	} {
		got, err := newBench(t, tc.body).launch(1, 32)
		if err != nil || got.Sectors != tc.sectors || got.Wavefronts != tc.wavefronts {
			t.Errorf("%s: got %+v and error %v, want %d sectors and %d wavefronts", tc.name, got, err, tc.sectors, tc.wavefronts)
		}
	}
}

func TestInstructionsCountEachSideOfADivergentBranch(t *testing.T) {
	count := func(boundary int) uint64 {
		work := func(f fixture) func() { return func() { f.Move(f.tid); f.Move(f.tid) } }
		return must(newBench(t, func(f fixture) { f.split(boundary, work(f), work(f)) }).launch(5, 32)).Instructions
	}
	// Each warp reads tid, compares, branches and returns. A side is two moves, and the first ends in a jump.
	if uniform, divergent := count(0), count(16); uniform != 5*6 || divergent != 5*9 {
		t.Errorf("got %d instructions without divergence and %d with, want 30 and 45", uniform, divergent)
	}
}

// BenchmarkSkinning blends matrices from shared memory, as a deform kernel does.
func BenchmarkSkinning(b *testing.B) {
	kernel := newBench(b, func(f fixture) {
		f.For(f.tid, u32(words), u32(256), func(i ptx.Value) {
			f.Store(f.word(f.shared, i), f.Convert(ptx.F32, f.Load(ptx.U32, f.word(f.in, i))))
		})
		f.Barrier()
		x := f.Mul(f.Convert(ptx.F32, f.tid), ptx.Float(0.37))
		f.For(u32(0), u32(32), u32(1), func(instance ptx.Value) {
			sum := f.Move(x)
			for slot := range 4 {
				joint := f.Index(f.shared, f.Add(f.Shr(f.tid, u32(3+slot)), instance), 48)
				for row := range 3 {
					m := f.LoadVector(ptx.F32, 4, joint.Plus(16*row))
					sum = f.FMA(f.FMA(m[0], x, f.FMA(m[1], x, f.FMA(m[2], x, m[3]))), x, sum)
				}
			}
			f.result(sum)
		})
	})
	var total Counts
	for b.Loop() {
		total = total.Add(must(kernel.launch(16, 256)))
	}
	b.ReportMetric(float64(total.Instructions)*warpSize/b.Elapsed().Seconds()/1e6, "Mlanes/s")
}

func BenchmarkBlocksThatExitAtOnce(b *testing.B) {
	kernel := newBench(b, func(f fixture) {
		f.If(f.Greater(f.Read(ptx.CTAIDX), u32(0)), f.Return)
		f.result(f.tid)
	})
	for b.Loop() {
		must(kernel.launch(1000, 256))
	}
}

func BenchmarkTensorCores(b *testing.B) {
	kernel := newBench(b, func(f fixture) {
		f.For(f.tid, u32(words), u32(32), func(i ptx.Value) { f.Store(f.word(f.shared, i), f.Mad(i, u32(0x50003), u32(0x20002000))) })
		f.WarpBarrier()
		sum := f.Var(ptx.F32.Float(0))
		f.For(u32(0), u32(250), u32(1), func(ptx.Value) {
			a := f.LoadMatrix(4, f.Index(f.shared, f.tid, 16))
			for range 4 {
				f.Set(sum, f.MMA(ptx.M16N8K16, ptx.F16, a, a[:2], []ptx.Value{sum, sum, sum, sum})[0])
			}
		})
	})
	for b.Loop() {
		must(kernel.launch(1, 32))
	}
}
