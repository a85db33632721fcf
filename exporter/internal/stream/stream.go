// Package stream describes a file as text and rows to be made on demand. One description both
// writes the file, on every core and in little memory, and estimates its size.
package stream

import (
	"cmp"
	"context"
	"io"
	"math"
	"sync"

	"github.com/meshexport/meshexport/internal/parallel"
)

const (
	// A chunk holds about this many numbers. The most, some 250 kB, stay in cache. A small file's
	// hold fewer, since first touching a buffer costs more than filling it.
	fewestNumbers, mostNumbers = 6 << 10, 24 << 10

	// numberSize is the bytes that a number takes, with room to spare.
	numberSize = 12

	// sampleNumbers is about how many numbers an estimate formats.
	sampleNumbers = 8 << 10
)

// AppendFunc appends the rows in [from, to). It must be safe for concurrent use.
type AppendFunc func(dst []byte, from, to int) []byte

// File is a sequence of text and rows. The zero File is empty.
type File struct {
	chunks  []chunk
	numbers int64 // in all the rows
}

// chunk is what one core makes and writes at a turn: literal text, with runs of rows set into it.
type chunk struct {
	text    []byte
	runs    []run
	numbers int // in the runs
}

type run struct {
	at       int // in the chunk's text
	from, to int
	rows     AppendFunc
}

// size is the bytes that the chunk takes, if its rows are as wide as they were said to be.
func (c *chunk) size() int { return len(c.text) + c.numbers*numberSize }

// open returns the last chunk, or a new one if that is full, and how many more numbers it takes.
func (f *File) open() (c *chunk, room int) {
	room = int(min(max(fewestNumbers, f.numbers/16), mostNumbers))
	if len(f.chunks) == 0 {
		f.chunks = []chunk{{}}
	}
	last := &f.chunks[len(f.chunks)-1]
	if left := room - last.size()/numberSize; left > 0 {
		return last, left
	}
	// Neighbouring chunks are mostly alike.
	f.chunks = append(f.chunks, chunk{text: make([]byte, 0, len(last.text)*9/8), runs: make([]run, 0, len(last.runs)*9/8)})
	return &f.chunks[len(f.chunks)-1], room
}

// Print adds pieces of text.
func (f *File) Print(pieces ...string) {
	c, _ := f.open()
	for _, piece := range pieces {
		c.text = append(c.text, piece...)
	}
}

// Rows adds count rows, each as long as about width numbers.
func (f *File) Rows(count, width int, rows AppendFunc) {
	width = max(1, width)
	for from := 0; from < count; {
		c, room := f.open()
		to := min(count, from+1+room/width)
		c.runs = append(c.runs, run{len(c.text), from, to, rows})
		c.numbers += (to - from) * width
		f.numbers += int64((to - from) * width)
		from = to
	}
}

// Write makes the rows and writes the file.
func (f *File) Write(ctx context.Context, w io.Writer) error {
	turns := make([]chan error, len(f.chunks)+1) // each chunk waits to hear that those before it are written
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	running, stop := context.WithCancel(ctx)
	defer stop()
	parallel.For(len(f.chunks), func(i int) {
		err := io.ErrShortWrite // stands if making the rows panics
		defer func() { turns[i+1] <- err }()
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		if running.Err() == nil {
			*buffer = f.chunks[i].bytes(*buffer)
		}
		if failure := cmp.Or(<-turns[i], ctx.Err(), running.Err()); failure != nil {
			err = failure
		} else if _, err = w.Write(*buffer); err != nil {
			stop()
		}
	})
	return <-turns[len(f.chunks)]
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// bytes makes the chunk, in the buffer if they fit.
func (c *chunk) bytes(buffer []byte) []byte {
	if cap(buffer) < c.size() {
		buffer = make([]byte, 0, 2*c.size())
	}
	buffer, done := buffer[:0], 0
	for _, r := range c.runs {
		buffer = r.rows(append(buffer, c.text[done:r.at]...), r.from, r.to)
		done = r.at
	}
	return append(buffer, c.text[done:]...)
}

// EstimateSize predicts the file's size from a sample of its rows. It is exact for a small file,
// and for rows of one size.
func (f *File) EstimateSize() int64 {
	var size, phase float64
	var row []byte
	for _, c := range f.chunks {
		size += float64(len(c.text))
		for _, r := range c.runs {
			count := float64(r.to - r.from)
			samples := min(count, math.Ceil(sampleNumbers*count/float64(f.numbers)))
			for i := 0.0; i < samples; i++ {
				// Steps of the golden ratio do not fall in with a grid's period.
				_, phase = math.Modf(phase + math.Phi)
				at := min(r.to-1, r.from+int((i+phase)*count/samples))
				row = r.rows(row[:0], at, at+1)
				size += float64(len(row)) * count / samples
			}
		}
	}
	return int64(math.Round(size))
}
