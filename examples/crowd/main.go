// Crowd animates 10,000 characters, each with its own clip, phase and place, and cross-fades every
// one into another clip. All but the times and fades stay on the device from frame to frame.
//
//	meshexport -o human.ptx testdata/humanoid.glb
//	go run ./examples/crowd human.ptx
//	go run ./examples/crowd -n 100 -frames 2 human.ptx   # few enough for the emulator
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/meshexport/meshexport/device"
)

const (
	fps     = 60
	perRow  = 100
	spacing = 2 // metres
)

func main() {
	n := flag.Int("n", 10000, "characters")
	frames := flag.Int("frames", fps, "frames to animate")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 || *n < 1 || *frames < 1 {
		log.Fatal("usage: crowd [-n CHARACTERS] [-frames FRAMES] MODULE.ptx")
	}
	if err := run(os.Stdout, flag.Arg(0), *n, *frames); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, path string, n, frames int) error {
	dev, err := device.Open(device.Auto)
	if err != nil {
		return err
	}
	defer dev.Close() // and with it, all that is made below
	if dev.Info().Emulated {
		log.Println("there is no GPU, and the emulator is slow: choose a small -n and -frames")
	}
	human, err := dev.LoadFile(path)
	if err != nil {
		return err
	}

	clipCount := max(len(human.Manifest.Clips), 1)
	clips, nextClips, offsets := make([]int32, n), make([]int32, n), make([][3]float32, n)
	for i := range n {
		clips[i], nextClips[i] = int32(i%clipCount), int32((i+1)%clipCount)
		offsets[i] = [3]float32{float32(i % perRow * spacing), 0, float32(i / perRow * spacing)}
	}
	times, fades := make([]float32, n), make([]float32, n)
	args := device.Args{"loop": true, "next_loop": true, "times": times, "fades": fades}
	for name, values := range map[string]any{"clips": clips, "next_clips": nextClips, "offsets": offsets} {
		if args[name], err = dev.Upload(values); err != nil {
			return err
		}
	}
	meshBytes := int(human.Manifest.Buffer("positions").Bytes(1))
	positions, err := dev.Alloc(n * meshBytes)
	if err != nil {
		return err
	}
	args["positions"] = positions

	start := time.Now()
	for frame := range frames {
		for i := range n {
			times[i] = float32(frame)/fps + 0.37*float32(i%64)
			fades[i] = float32(frame+1) / float32(frames+1)
		}
		if err := human.Run("animate", n, args); err != nil {
			return err
		}
		// A renderer would draw from positions here.
	}
	fmt.Fprintf(out, "%d characters on %s: %.3f ms a frame\n", n, dev, time.Since(start).Seconds()*1000/float64(frames))

	vertex := make([]float32, 3)
	if err := positions.Slice((n-1)*meshBytes, n*meshBytes).Download(vertex); err != nil {
		return err
	}
	fmt.Fprintf(out, "the last character's first vertex is at %.4f %.4f %.4f\n", vertex[0], vertex[1], vertex[2])
	return nil
}
