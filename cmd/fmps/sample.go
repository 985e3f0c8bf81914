package main

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/imagefile"
)

// job is what the commands that write pictures have in common.
type job struct {
	Output string `short:"o" required:"" placeholder:"OUT" help:"The picture or .npy array to write, or a folder for several inputs. With --count, a number is added to each name."`
	Count  *int   `placeholder:"N" help:"How many different results to make."`
	Method string `placeholder:"M" help:"One of ${methods}. The default is the model's best for the task."`
	samplerFlags
	guideFlags
}

// A session is a job with its model and its guides open.
type session struct {
	job
	console
	networks
	model  *fmps.Model
	guides []fmps.Condition
}

// open refuses outputs that are among the inputs, or among the files that the job itself reads.
func (j job) open(c console, on fmps.Device, defaultModel string, outputs, inputs []string) (s *session, err error) {
	s = &session{job: j, console: c}
	if s.model, _, err = loadModel(cmp.Or(j.Model, defaultModel), on); err != nil {
		return nil, err
	}
	if problem := s.model.Config().Operator; problem != nil {
		inputs = append(inputs, filepath.Join(j.Model, problem.Measurement))
	}
	if err = checkOutputs(outputs, slices.AppendSeq(inputs, maps.Values(j.references()))); err == nil {
		s.guides, err = j.conditions(s.model.Config(), &s.networks)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	s.networks.close()
	s.model.Close()
}

// optionsWith adds the guides' conditions to these.
func (s *session) optionsWith(conditions ...fmps.Condition) fmps.Options {
	options := s.options()
	options.Method, options.Count, options.Conditions = s.Method, s.Count, slices.Concat(conditions, s.guides)
	options.OnNotice = s.notify
	return options
}

// sample writes a result to each output.
func (s *session) sample(
	ctx context.Context, options fmps.Options, outputs []string, metadata imagefile.Metadata,
) error {
	bar := newProgressBar(s.log)
	options.OnStep = func(p fmps.Progress) { bar.show(p.Step, p.Steps) }
	samples, err := s.model.Sample(ctx, options)
	bar.clear()
	for i := 0; i < len(samples) && err == nil; i++ {
		if err = writeSample(outputs[i], samples[i], metadata); err == nil {
			s.printf("%s\n", outputs[i])
			err = ctx.Err()
		}
	}
	return err
}

type generateCommand struct{ job }

func (cmd generateCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	outputs := numbered(cmd.Output, cmd.Count)
	s, err := cmd.open(c, on, models.Faces, outputs, nil)
	if err != nil {
		return err
	}
	defer s.close()
	return s.sample(ctx, s.optionsWith(), outputs, imagefile.Metadata{})
}

type solveCommand struct {
	Measurement string `arg:"" optional:"" help:"The .npy array or picture that was measured. The default is the model folder's."`
	Operator    string `placeholder:"FILE" help:"The forward operator, in ONNX. The default is the model folder's."`
	job
}

func (cmd solveCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	outputs := numbered(cmd.Output, cmd.Count)
	s, err := cmd.open(c, on, models.Faces, outputs, []string{cmd.Measurement})
	if err != nil {
		return err
	}
	defer s.close()
	measurement, unread := readMeasurement(cmd.Measurement)
	operator, unopened := s.networks.open(cmd.Operator)
	if err := cmp.Or(unread, unopened); err != nil {
		return err
	}
	return s.sample(ctx, s.optionsWith(fmps.Solve(measurement).Using(operator)), outputs, imagefile.Metadata{})
}
