package kernels

import (
	"errors"
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/ptx"
)

// reservedInputs are the buffers that only some modules have, and the Python host's own keywords.
var reservedInputs = []string{weightsName, worldsName, dualsName, tangentsName, boundsName, "entry", "out", "outputs"}

// declareSteps adds the steps' inputs to the manifest, and checks the steps.
func (g *generator) declareSteps() error {
	for _, step := range g.Steps {
		for _, buffer := range step.Buffers {
			buffer.Align, buffer.Shape = max(buffer.Align, buffer.Type.Size()), append([]int{}, buffer.Shape...)
			g.Manifest.Buffers = append(g.Manifest.Buffers, buffer)
		}
		g.Manifest.Scalars = append(g.Manifest.Scalars, step.Scalars...)
	}
	inputs, _ := g.stepInputs()
	for _, name := range inputs {
		if legal := ptx.Identifier(name); name != legal {
			return fmt.Errorf("inputs: %q is not a legal name; %q would be", name, legal)
		}
		if slices.Contains(reservedInputs, name) {
			return fmt.Errorf("inputs: the name %q is reserved", name)
		}
	}
	if err := g.Manifest.Validate(); err != nil {
		return fmt.Errorf("inputs: %w", err)
	}
	for _, step := range g.Steps {
		if err := g.checkStep(step); err != nil {
			return fmt.Errorf("step %q: %w", step.Name, err)
		}
	}
	return nil
}

// checkStep builds a step as a kernel of its own, where its instructions can be told from ours.
func (g *generator) checkStep(step Step) error {
	if step.Emit == nil || step.Stage > AfterSkinning {
		return errors.New("it needs an Emit function, and a Stage that is BeforeSkinning or AfterSkinning")
	}
	f, err := ptx.BuildKernel(g.Target, ptx.Identifier(step.Name), func(b *ptx.Builder) {
		e := &emitter{Builder: b, g: g, params: map[string]ptx.Value{}}
		zero := func(t ptx.Type) ptx.Value { return b.Move(t.Bits(0)) }
		inputs, _ := g.stepInputs()
		for _, name := range inputs {
			e.params[name] = zero(g.paramType(name))
		}
		position := [3]ptx.Value{zero(ptx.F32), zero(ptx.F32), zero(ptx.F32)}
		Vertex{Position: position, Index: zero(ptx.U32), e: e, instance: zero(ptx.U32)}.apply(step)
	})
	var ours stepError
	switch {
	case errors.As(err, &ours):
		return ours.error
	case err != nil:
		return err
	case len(f.Params) > 0 || len(f.Vars) > 0:
		return errors.New("it declares a parameter or memory, but can only take its Buffers and Scalars")
	}
	body := f.Body[:len(f.Body)-1] // the last is the kernel's own return
	if op, found := findOp(body, []ptx.Op{ptx.OpRet}, map[*ptx.Func]bool{}); found {
		return fmt.Errorf("it uses %s, but must not use barriers or leave the kernel", op)
	}
	return nil
}

// findOp looks for a barrier or an exit in some code and all that it calls, and for one of more ops
// in that code alone.
func findOp(code []ptx.Instr, more []ptx.Op, seen map[*ptx.Func]bool) (op ptx.Op, found bool) {
	ops := append([]ptx.Op{ptx.OpBarSync, ptx.OpBarArrive, ptx.OpBarRed, ptx.OpExit}, more...)
	for i := 0; i < len(code) && !found; i++ {
		op, found = code[i].Form.Op, slices.Contains(ops, code[i].Form.Op)
		if callee := code[i].Callee; callee != nil && !seen[callee] {
			seen[callee] = true
			op, found = findOp(callee.Body, nil, seen)
		}
	}
	return op, found
}
