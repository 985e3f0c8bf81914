package fmps

import (
	"fmt"
	"math"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/pkg/graph"
)

// This file has the graph of one step of training, and what each run of it is given.

// A parameter's state is these four tensors, each of its shape.
const (
	weightsPart = iota
	meanPart    // of the gradient
	squarePart  // the mean of its square
	averagePart // of the weights
	stateParts
)

// AdamW's constants, and the steps over which the rate rises.
const (
	beta1, beta2 = 0.9, 0.99
	epsilon      = 1e-8
	weightDecay  = 0.01
	warmUp       = 20
)

func stateInput(i int) string { return fmt.Sprint("state ", i) }

// stepGraph returns the loss, and then the next value of each of the states.
func (t *Trainer) stepGraph() []graph.Value {
	states, weights, byName := make([]graph.Value, len(t.states)), []graph.Value(nil), map[string]graph.Value{}
	for i := range states {
		p := t.parameters[i/stateParts]
		states[i] = graph.Input(stateInput(i), p.shape...)
		if i%stateParts == weightsPart {
			weights, byName[p.name] = append(weights, states[i]), states[i]
		}
	}
	loss := t.loss(t.model.networkOf(t.model.velocity.With(byName)))
	outputs := []graph.Value{loss}
	for i, gradient := range graph.Grads(loss, weights...) {
		outputs = append(outputs, adamW(states[i*stateParts:], gradient)...)
	}
	return outputs
}

// loss is the mean of (v - (ε - x₀))², at x = (1 - t) x₀ + t ε.
func (t *Trainer) loss(network networkFunc) graph.Value {
	config, shape := t.model.config, t.lesson.shape
	config.Clamp = false
	clean, times := graph.Input("clean", shape...), graph.Input("times", shape[0], 1, 1, 1)
	// The batch stands as the channels of one sample, so that a step needs one key.
	noise := t.noise.value("noise", graph.Shape{1, shape[0] * shape[1], shape[2], shape[3]}, graph.Const([]int{0, 0, shape[2]}, 3)).Reshape(shape...)
	x, target := clean.Mul(times.Complement()).Add(noise.Mul(times)), noise.Sub(clean)

	together, total := t.model.timesTogether(shape[0]), graph.Scalar(0)
	for first := 0; first < shape[0]; first += together {
		part := func(v graph.Value) graph.Value { return v.Slice(0, first, together) }
		further := t.model.furtherInputs(0, shape[0])
		for i := range further {
			further[i] = part(further[i])
		}
		time := part(times).Scale(config.Time.Noise - config.Time.Data).Shift(config.Time.Data)
		v := config.velocity(part(x), part(times), func(x graph.Value) graph.Value { return network(x, time, further...) })
		total = total.Add(v.Sub(part(target)).Square().Sum(0, 1, 2, 3))
	}
	return total.Scale(1 / float64(shape.Size()))
}

// timesTogether returns how many of a batch the network can take at once, each with a time of its own.
func (m *Model) timesTogether(batch int) int {
	if m.batches && m.velocity.Inputs[1].Filled(batch).Size() == batch {
		return batch
	}
	return 1
}

// adamW is that of Loshchilov and Hutter (2019), followed by a running average of the weights.
func adamW(state []graph.Value, gradient graph.Value) []graph.Value {
	mix := func(old, fresh, share graph.Value) graph.Value { return old.Add(fresh.Sub(old).Mul(share)) }
	scalar := func(i int) graph.Value { return graph.Input("scalars", 4).Slice(0, i, 1) }
	rate, meanBias, squareBias, averaged := scalar(0), scalar(1), scalar(2), scalar(3)

	mean := mix(state[meanPart], gradient, graph.Scalar(1-beta1))
	square := mix(state[squarePart], gradient.Square(), graph.Scalar(1-beta2))
	direction := mean.Div(meanBias).Div(square.Div(squareBias).Sqrt().Shift(epsilon))
	weights := state[weightsPart].Sub(direction.Add(state[weightsPart].Scale(weightDecay)).Mul(rate))
	return []graph.Value{weightsPart: weights, meanPart: mean, squarePart: square, averagePart: mix(state[averagePart], weights, averaged)}
}

// request describes a step, counted from 0. It depends on nothing else, so a resumed run equals an unbroken one.
func (t *Trainer) request(step int) device.Run {
	k, batch := float64(step+1), t.lesson.shape[0]
	rate, averaged := t.rate*min(k/warmUp, 1), max(9/(k+8), 0.001) // The average spans about the last tenth of the steps.
	run := device.Run{Inputs: map[string][]float32{}, Carry: map[string]int{}, Read: []int{0}}
	run.Inputs["scalars"] = []float32{float32(rate), float32(1 - math.Pow(beta1, k)), float32(1 - math.Pow(beta2, k)), float32(averaged)}
	run.Inputs["clean"], run.Inputs["times"] = t.draw(step)
	run.Inputs["noise"] = t.noise.numbers(step, 0, 1)
	t.cues.feed(step*batch, batch, run.Inputs)
	for i, state := range t.states {
		run.Carry[stateInput(i)] = 1 + i
		if step == t.steps {
			run.Inputs[stateInput(i)] = state
		}
	}
	return run
}
