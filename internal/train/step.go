package train

import (
	"fmt"
	"math"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/noise"
	"github.com/fmps/fmps/pkg/graph"
)

// This file has the graph of one step of training, and what each run of it is given.

// The states of a parameter. Each has its shape.
const (
	weights      = iota
	firstMoment  // Adam's running mean of the gradient
	secondMoment // and of its square
	average      // the exponential moving average (EMA) of the weights
	statesPerParameter
)

// AdamW's constants, and the steps of the learning rate's warm-up.
const (
	beta1, beta2 = 0.9, 0.99
	epsilon      = 1e-8
	weightDecay  = 0.01
	warmUp       = 20
)

func stateInput(i int) string { return fmt.Sprint("state ", i) }

// stepGraph returns the loss, and then the next value of each of the states.
func (t *Trainer) stepGraph() []graph.Value {
	states, trained, byName := make([]graph.Value, len(t.states)), []graph.Value(nil), map[string]graph.Value{}
	for i := range states {
		p := t.parameters[i/statesPerParameter]
		states[i] = graph.Input(stateInput(i), p.shape...)
		if i%statesPerParameter == weights {
			trained, byName[p.name] = append(trained, states[i]), states[i]
		}
	}
	loss := t.loss(t.model.DenoiserOf(t.model.File.With(byName)))
	outputs := []graph.Value{loss}
	for i, gradient := range graph.Grads(loss, trained...) {
		outputs = append(outputs, adamW(states[i*statesPerParameter:], gradient)...)
	}
	return outputs
}

// loss is the flow-matching loss: the mean of (v - (ε - x₀))², at x = (1 - t) x₀ + t ε.
func (t *Trainer) loss(denoiser model.Denoiser) graph.Value {
	config, shape := t.model.Config, t.loader.shape
	config.Clamp = false
	clean, times := graph.Input("clean", shape...), graph.Input("times", shape[0], 1, 1, 1)
	// The batch stands as the channels of one sample, so that a step needs one key.
	asOne := graph.Shape{1, shape[0] * shape[1], shape[2], shape[3]}
	eps := t.noise.Value("noise", asOne, noise.Untiled(shape)).Reshape(shape...)
	x, target := clean.Mul(times.Complement()).Add(eps.Mul(times)), eps.Sub(clean)

	together, total := t.timesTogether(shape[0]), graph.Scalar(0)
	for first := 0; first < shape[0]; first += together {
		part := func(v graph.Value) graph.Value { return v.Slice(0, first, together) }
		conditioning := t.model.ConditioningInputs(0, shape[0])
		for i := range conditioning {
			conditioning[i] = part(conditioning[i])
		}
		time := part(times).Scale(config.Time.Noise - config.Time.Data).Shift(config.Time.Data)
		v := manifest.Velocity(config, part(x), part(times), func(x graph.Value) graph.Value {
			return denoiser(x, time, conditioning...)
		})
		total = total.Add(v.Sub(part(target)).Square().Sum(0, 1, 2, 3))
	}
	return total.Scale(1 / float64(shape.Size()))
}

// timesTogether returns how many of a batch the network can take at once, each with a time of its own.
func (t *Trainer) timesTogether(batch int) int {
	if t.model.Batches && t.model.File.Inputs[1].Filled(batch).Size() == batch {
		return batch
	}
	return 1
}

// adamW is that of Loshchilov and Hutter (2019), followed by an EMA of the weights.
func adamW(state []graph.Value, gradient graph.Value) []graph.Value {
	mix := func(old, fresh, share graph.Value) graph.Value { return old.Add(fresh.Sub(old).Mul(share)) }
	scalar := func(i int) graph.Value { return graph.Input("scalars", 4).Slice(0, i, 1) }
	rate, meanBias, squareBias, averaged := scalar(0), scalar(1), scalar(2), scalar(3)

	mean := mix(state[firstMoment], gradient, graph.Scalar(1-beta1))
	square := mix(state[secondMoment], gradient.Square(), graph.Scalar(1-beta2))
	direction := mean.Div(meanBias).Div(square.Div(squareBias).Sqrt().Shift(epsilon))
	next := state[weights].Sub(direction.Add(state[weights].Scale(weightDecay)).Mul(rate))
	return []graph.Value{
		weights: next, firstMoment: mean, secondMoment: square, average: mix(state[average], next, averaged),
	}
}

// request describes a step, counted from 0. It depends on nothing else, so a resumed run equals an unbroken one.
func (t *Trainer) request(step int) device.Request {
	k, batch := float64(step+1), t.loader.shape[0]
	// The EMA spans about the last tenth of the steps.
	rate, averaged := t.rate*min(k/warmUp, 1), max(9/(k+8), 0.001)
	run := device.Request{Inputs: map[string][]float32{}, Carry: map[string]int{}, Read: []int{0}}
	run.Inputs["scalars"] = []float32{
		float32(rate), float32(1 - math.Pow(beta1, k)), float32(1 - math.Pow(beta2, k)), float32(averaged),
	}
	run.Inputs["clean"], run.Inputs["times"] = t.draw(step)
	run.Inputs["noise"] = t.noise.Feed(step, 0, 1)
	t.conditioning.Feed(step*batch, batch, run.Inputs)
	for i, state := range t.states {
		run.Carry[stateInput(i)] = 1 + i
		if step == t.steps {
			run.Inputs[stateInput(i)] = state
		}
	}
	return run
}
